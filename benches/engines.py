"""The peers: PyTorch and ONNX Runtime, set up as their makers advise for a CPU."""

import ctypes
import json
import platform
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import onnx
import onnxruntime
import peft
import torch
import transformers as hf
from onnxruntime.quantization import QuantType, quantize_dynamic
from onnxruntime.transformers.optimizer import optimize_model

LABELS = ["0", ",", ".", "?", "-", ":"]

Window = list[int]
Clock = Callable[[], float]
# Takes a batch's token ids and attention mask.
Engine = Callable[[torch.Tensor, torch.Tensor], Any]


@dataclass
class Workload:
    """The windows that Virgule ran, and the words that it was credited with."""

    words: int
    batches: list[list[Window]]

    @classmethod
    def read(cls, path: Path) -> "Workload":
        """Reads what `virgule bench --windows` wrote."""
        return cls(**json.loads(path.read_text()))

    def in_batches_of(self, size: int) -> "Workload":
        windows = sorted((window for batch in self.batches for window in batch), key=len)
        return Workload(
            self.words, [windows[at : at + size] for at in range(0, len(windows), size)]
        )

    def words_per_second(self, engine: Engine, clock: Clock) -> float:
        inputs = [padded(batch) for batch in self.batches]
        start = clock()
        for ids, mask in inputs:
            engine(ids, mask)
        return self.words / (clock() - start)

    def best_for(self, engine: Engine, clock: Clock) -> "Workload":
        """The same windows at the batch size that suits `engine` on the first 16. Warms it up."""
        sample = [window for batch in self.batches for window in batch][:16]
        engine(*padded(sample[:1]))
        speeds = {
            size: Workload(1, [sample]).in_batches_of(size).words_per_second(engine, clock)
            for size in sorted({1, min(4, len(sample)), len(sample)})
        }
        return self.in_batches_of(max(speeds, key=speeds.__getitem__))


def set_up(threads: int) -> None:
    """Also makes glibc keep freed memory, as our allocator does, to spare PyTorch page faults."""
    torch.set_num_threads(threads)
    hf.logging.set_verbosity_error()
    hf.logging.disable_progress_bar()
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, mmap_max = -1, -4
        ctypes.CDLL(None).mallopt(trim_threshold, 2**31 - 1)
        ctypes.CDLL(None).mallopt(mmap_max, 0)


def padded(batch: Sequence[Window]) -> tuple[torch.Tensor, torch.Tensor]:
    """The mask hides the filler, so any token id will do."""
    rows = [torch.tensor(window) for window in batch]
    pad = torch.nn.utils.rnn.pad_sequence
    return pad(rows, batch_first=True), pad([torch.ones_like(row) for row in rows], True)


def classifier(base: str, work: Path) -> Path:
    """A token classifier's folder: the base's real weights under a seeded, untrained head."""
    folder = work / base.replace("/", "--")
    if not (folder / "tokenizer.json").exists():
        torch.manual_seed(0)
        loader = hf.AutoModelForTokenClassification
        loader.from_pretrained(base, id2label=dict(enumerate(LABELS))).save_pretrained(folder)
        hf.AutoTokenizer.from_pretrained(base).save_pretrained(folder)
    return folder


def load(folder: Path, attention: str = "sdpa") -> Any:
    """The model stays in evaluation mode even for training, which turns its dropout off."""
    loader = hf.AutoModelForTokenClassification
    return loader.from_pretrained(folder, dtype=torch.float32, attn_implementation=attention).eval()


def pytorch(folder: Path) -> Engine:
    model = load(folder)
    engine: Engine = torch.inference_mode()(lambda ids, mask: model(ids, mask).logits)
    return engine


def has_bf16() -> bool:
    return bool(torch.ops.mkldnn._is_mkldnn_bf16_supported())


def has_avx512_bf16() -> bool:
    """PyTorch emulates bf16 on any processor with AVX-512, so `has_bf16` does not tell this."""
    return bool(torch.cpu._is_avx512_bf16_supported())


def pytorch_training(folder: Path, adapter_rank: int, bf16: bool) -> Engine:
    """One step of AdamW: on every weight or, with a rank above 0, on adapters and the head."""
    model = load(folder)
    if adapter_rank:
        adapters = peft.LoraConfig(
            task_type="TOKEN_CLS",
            r=adapter_rank,
            lora_alpha=2 * adapter_rank,
            target_modules=r".*encoder\..*(query|key|value|dense)",
        )
        model = peft.get_peft_model(model, adapters).eval()
    trained = [weight for weight in model.parameters() if weight.requires_grad]
    optimiser = torch.optim.AdamW(trained, lr=4e-5, weight_decay=0, fused=True)

    def step(ids: torch.Tensor, mask: torch.Tensor) -> None:
        # Which label a token has does not change the work.
        labels = (ids % len(LABELS)).masked_fill(mask == 0, -100)
        with torch.autocast("cpu", torch.bfloat16, enabled=bf16):
            loss = model(input_ids=ids, attention_mask=mask, labels=labels).loss
        loss.backward()
        torch.nn.utils.clip_grad_norm_(trained, 1.0, foreach=True)
        optimiser.step()
        optimiser.zero_grad()

    return step


class Exportable(torch.nn.Module):
    """A classifier that takes and gives plain tensors."""

    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model = model

    def forward(self, ids: torch.Tensor, mask: torch.Tensor) -> Any:
        return self.model(input_ids=ids, attention_mask=mask).logits


def export(folder: Path) -> None:
    """Writes `f32.onnx` and `int8.onnx`, having checked that the graph is fused and right."""
    # The optimiser recognises eager attention, and not SDPA.
    model, plain, fused = load(folder, "eager"), folder / "plain.onnx", folder / "f32.onnx"
    ids, mask = padded([list(range(1000, 1024)), list(range(2000, 2010))])
    torch.onnx.export(
        Exportable(model).eval(),
        (ids, mask),
        plain,
        input_names=["ids", "mask"],
        output_names=["logits"],
        dynamic_axes={name: {0: "batch", 1: "length"} for name in ["ids", "mask", "logits"]},
        opset_version=17,
        dynamo=False,
    )
    config = model.config
    graph = optimize_model(str(plain), "bert", config.num_attention_heads, config.hidden_size)
    plain.unlink()
    fusions = graph.get_fused_operator_statistics()
    assert fusions["Attention"] == config.num_hidden_layers, f"attention is not fused: {fusions}"
    graph.save_model_to_file(str(fused))
    error = torch.tensor(session(fused, 1)(ids, mask)) - model(ids, mask).logits
    assert error[mask.bool()].abs().max() < 1e-3, "the exported graph gives other logits"
    quantize_dynamic(
        fused,
        folder / "int8.onnx",
        weight_type=QuantType.QInt8,
        extra_options={"DefaultTensorType": onnx.TensorProto.FLOAT},
    )


def session(graph: Path, threads: int) -> Engine:
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_ALL
    options.intra_op_num_threads = threads
    runner = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
    return lambda ids, mask: runner.run(None, {"ids": ids.numpy(), "mask": mask.numpy()})[0]


def onnx_runtime(folder: Path, precision: str, threads: int) -> Engine:
    if not (folder / "int8.onnx").exists():
        export(folder)
    return session(folder / f"{precision}.onnx", threads)
