"""A member of a Virgule ensemble: one of transformers' encoders, with Virgule's heads on it."""

from dataclasses import dataclass
from typing import Any

import torch
from torch import nn
from transformers import AutoConfig, AutoModel, PretrainedConfig, PreTrainedModel
from transformers.activations import ACT2FN
from transformers.utils import ModelOutput


class VirguleConfig(PretrainedConfig):
    """`backbone` is the encoder's config, and `heads` gives the layers on top of it."""

    model_type = "virgule"


@dataclass
class VirguleOutput(ModelOutput):
    """Each head's logits as [batch, tokens, labels]. `config.virgule["outputs"]` names the labels.

    With a CRF, `logits` are its emission scores, and `transitions` its [before, after] scores.
    """

    logits: torch.Tensor | None = None
    case_logits: torch.Tensor | None = None
    sentence_end_logits: torch.Tensor | None = None
    mark_before_logits: torch.Tensor | None = None
    transitions: torch.Tensor | None = None


class VirguleForTokenClassification(PreTrainedModel):
    config_class = VirguleConfig
    base_model_prefix = "backbone"

    def __init__(self, config: VirguleConfig) -> None:
        super().__init__(config)
        backbone, heads = AutoConfig.for_model(**config.backbone), config.heads
        self.backbone = AutoModel.from_config(backbone)
        if hasattr(self.backbone, "pooler"):
            self.backbone.pooler = None
        self.transform = None
        if heads["transform"]:
            width = backbone.hidden_size
            dense = nn.Linear(width, width, backbone.classifier_bias)
            norm = nn.LayerNorm(width, backbone.norm_eps, bias=backbone.norm_bias)
            self.transform = nn.ModuleDict({"dense": dense, "norm": norm})
            self.activation = ACT2FN[backbone.classifier_activation]
        self.head = nn.ModuleDict(
            {name: nn.Linear(inputs, size) for name, (size, inputs) in heads["layers"].items()}
        )
        if heads["crf"]:
            self.head.transitions = nn.Parameter(torch.zeros(config.num_labels, config.num_labels))
        self.post_init()

    def forward(
        self,
        input_ids: torch.Tensor,
        attention_mask: torch.Tensor | None = None,
        token_type_ids: torch.Tensor | None = None,
        **inputs: Any,
    ) -> VirguleOutput:
        if token_type_ids is not None:
            inputs["token_type_ids"] = token_type_ids
        if self.config.virgule.get("global_token") and "global_attention_mask" not in inputs:
            inputs["global_attention_mask"] = torch.zeros_like(input_ids)
            inputs["global_attention_mask"][:, 0] = 1
        features = self.backbone(input_ids=input_ids, attention_mask=attention_mask, **inputs)[0]
        if self.transform is not None:
            features = self.transform.norm(self.activation(self.transform.dense(features)))
        hidden = features
        if "hidden" in self.head:
            # A pair head reads each token with the next. No word's label is on the last token.
            following = torch.cat([features[:, 1:], features[:, -1:]], dim=1)
            features = torch.cat([features, following], dim=-1)
            hidden = nn.functional.gelu(self.head.hidden(features))
        logits = {
            name: self.head[own["layer"]](hidden if own["reads_hidden"] else features)
            for name, own in self.config.heads["outputs"].items()
        }
        return VirguleOutput(**logits, transitions=getattr(self.head, "transitions", None))
