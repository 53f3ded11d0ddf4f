"""Runs this model in ONNX Runtime, and checks it against what Virgule computed for the same words.

It needs `pip install onnxruntime tokenizers`.
"""

import json
from pathlib import Path

import numpy as np
import onnxruntime
import tokenizers

folder = Path(__file__).parent
about = json.loads((folder / "config.json").read_text("utf-8"))["virgule"]
example = json.loads((folder / "example.json").read_text("utf-8"))
words = example["words"]

tokenizer = tokenizers.Tokenizer.from_file(str(folder / "tokenizer.json"))
session = onnxruntime.InferenceSession(folder / "model.onnx")
encoding = tokenizer.encode(words, is_pretokenized=True)
inputs = {"input_ids": [encoding.ids], "attention_mask": [encoding.attention_mask]}

# The outputs have a row for each token, and one token of each word carries its labels.
spans = [encoding.word_to_tokens(word) for word in range(len(words))]
tokens = [start if about["label_on"] == "first" else end - 1 for start, end in spans]
for name, labels in about["outputs"].items():
    logits = session.run([name], inputs)[0][0, tokens]
    print(name, [(word, labels[row.argmax()]) for word, row in zip(words, logits, strict=True)])
    difference = np.abs(logits - example["outputs"][name]).max()
    print(f"{name} differ from Virgule's by at most {difference:.1e}")
    assert difference < 1e-3
