"""Runs this model in transformers, and checks it against what Virgule computed for the same words.

It needs `pip install torch transformers`.
"""

import json
from pathlib import Path

import torch
import transformers

folder = Path(__file__).parent
config = json.loads((folder / "config.json").read_text("utf-8"))
example = json.loads((folder / "example.json").read_text("utf-8"))
about, words = config["virgule"], example["words"]

# Heads that transformers has no class for are in modeling_virgule.py, in this folder.
options = {"trust_remote_code": "auto_map" in config}
tokenizer = transformers.AutoTokenizer.from_pretrained(folder, **options)
model = transformers.AutoModelForTokenClassification.from_pretrained(folder, **options)
inputs = tokenizer(words, is_split_into_words=True, return_tensors="pt")
if about.get("global_token"):
    inputs["global_attention_mask"] = torch.zeros_like(inputs["input_ids"])
    inputs["global_attention_mask"][:, 0] = 1
with torch.inference_mode():
    outputs = model(**inputs)

# The outputs have a row for each token, and one token of each word carries its labels.
spans = [inputs.word_to_tokens(word) for word in range(len(words))]
tokens = [start if about["label_on"] == "first" else end - 1 for start, end in spans]
for name, labels in about["outputs"].items():
    logits = outputs[name][0, tokens]
    print(name, [(word, labels[row.argmax()]) for word, row in zip(words, logits, strict=True)])
    difference = (logits - torch.tensor(example["outputs"][name])).abs().max()
    print(f"{name} differ from Virgule's by at most {difference:.1e}")
    assert difference < 1e-3
