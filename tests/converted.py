"""Converts members, and compares their probabilities on a document with those of a Virgule run.

Each member goes to ONNX Runtime and, if transformers has its encoder, to transformers.
"""

import argparse
import json
import runpy
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime
import torch
import transformers as hf
from safetensors.numpy import load_file

ROOT = Path(__file__).resolve().parents[1]
LENGTH = 64
WORDS = 400
# A pair head reads this many of a text's first words after its last.
CLOSING_WORDS = 8
# A run stores its probabilities in f16, which rounds them by up to 2.4e-4.
TOLERANCE = 5e-4
AFTER_WORD = {",": ", ", ".": "? ¿"}
STORED = {
    "logits": "probabilities",
    "case_logits": "cases.probabilities",
    "sentence_end_logits": "ends.probabilities",
    "mark_before_logits": "marks_before.probabilities",
}

Model = Callable[[dict[str, Any]], dict[str, Any]]


def tiny(family: str, keys: str = "") -> str:
    return f"base = {json.dumps(str(ROOT / 'tests/fixtures/models' / family))}\n{keys}"


def members(built_in: bool) -> Iterator[tuple[str, str, list[str]]]:
    """Each member's name, its keys, and the flags of each conversion."""
    both = ["--to=onnx", "--to=transformers"]
    if built_in:
        for path in sorted(ROOT.glob("checkpoints/*/*/member.safetensors")):
            name = path.parent.relative_to(ROOT / "checkpoints").as_posix()
            yield name.replace("/", "-"), f"checkpoint = 'built-in:{name}'", both
        return
    linear = "train = { head = 'linear', label_on = 'first' }"
    for family in sorted(path.name for path in (ROOT / "tests/fixtures/models").iterdir()):
        yield family, tiny(family), both
        yield f"{family}-linear", tiny(family, linear), [*both, "--all-heads"]
    derived = "local_attention = 16\nembedding_size = 12\nlayers = 1\nsubtasks = 'both'"
    yield "derived", tiny("roberta", derived), both
    yield "crf", tiny("bert", "train = { head = 'linear', crf = true }"), both
    for name, keys in {
        "local": "local_attention = 16",
        "bottleneck": "train.bottleneck = 4",
        "recurrent": "encoder = 'recurrent'\nembedding_size = 8",
        "features": "encoder = 'features'",
    }.items():
        yield name, tiny("bert", keys), both[:1]


def sample_text(split: str) -> str:
    """Some of the sample corpus, with capitals on its long words and every sentence a question."""
    lines = (ROOT / f"experiments/sample/en/{split}/1.tsv").read_text("utf-8").splitlines()
    text = "¿"
    for word, _, mark in (line.split("\t") for line in lines[:WORDS]):
        text += (word.capitalize() if len(word) > 6 else word) + AFTER_WORD.get(mark, " ")
    return text


def chunks(words: list[str], sizes: list[int]) -> Iterator[list[str]]:
    """Windows that do not overlap, filled from the left."""
    start, filled = 0, 0
    for index, size in enumerate(sizes):
        if filled + size > LENGTH - 2:
            yield words[start:index]
            start, filled = index, 0
        filled += size
    yield words[start:]


def in_onnx(folder: Path) -> Model:
    onnx.checker.check_model(folder / "model.onnx", full_check=True)
    session = onnxruntime.InferenceSession(folder / "model.onnx")
    names = [output.name for output in session.get_outputs()]
    return lambda inputs: dict(zip(names, session.run(names, inputs), strict=True))


def in_transformers(folder: Path, config: dict[str, Any]) -> Model:
    model, loaded = hf.AutoModelForTokenClassification.from_pretrained(
        folder, output_loading_info=True, trust_remote_code="auto_map" in config
    )
    assert not any(loaded.values()), loaded

    @torch.inference_mode()
    def run(arrays: dict[str, Any]) -> dict[str, Any]:
        inputs = {name: torch.tensor(array) for name, array in arrays.items()}
        if config["virgule"].get("global_token") and "auto_map" not in config:
            inputs["global_attention_mask"] = torch.zeros_like(inputs["input_ids"])
            inputs["global_attention_mask"][:, 0] = 1
        outputs = model(**inputs).items()
        return {name: own.detach().numpy() for name, own in outputs if torch.is_tensor(own)}

    return run


def marginals(logits: Any, transitions: Any) -> Any:
    """Each word's probabilities under a CRF. With no transitions, they are a softmax."""
    forward, backward = logits.astype(float), np.zeros(logits.shape)
    for word in range(1, len(logits) if transitions is not None else 0):
        forward[word] += np.logaddexp.reduce(forward[word - 1, :, None] + transitions, axis=0)
        onward = logits[-word] + backward[-word]
        backward[-word - 1] = np.logaddexp.reduce(transitions + onward, axis=1)
    scores = forward + backward
    return np.exp(scores - np.logaddexp.reduce(scores, axis=1, keepdims=True))


def probabilities(folder: Path, words: list[str]) -> dict[str, Any]:
    """Runs all of a text's windows as one padded batch."""
    config = json.loads((folder / "config.json").read_text("utf-8"))
    is_onnx = (folder / "model.onnx").exists()
    model = in_onnx(folder) if is_onnx else in_transformers(folder, config)
    tokenizer: Any = hf.AutoTokenizer.from_pretrained(folder, trust_remote_code=True)
    alone = tokenizer([[w] for w in words], is_split_into_words=True, add_special_tokens=False)
    windows = list(chunks(words, [len(ids) for ids in alone["input_ids"]]))
    inputs = tokenizer(windows, is_split_into_words=True, padding=True, return_tensors="np")
    outputs, found = model(dict(inputs)), {}
    for name in config["virgule"]["outputs"]:
        rows = []
        for index, window in enumerate(windows):
            spans = [inputs.word_to_tokens(index, word) for word in range(len(window))]
            is_first = config["virgule"]["label_on"] == "first"
            logits = outputs[name][index, [start if is_first else end - 1 for start, end in spans]]
            rows.append(marginals(logits, outputs.get("transitions") if name == "logits" else None))
        found[name] = np.concatenate(rows)
    return found


def largest_difference(program: Path, name: str, keys: str, conversions: list[str]) -> float:
    with tempfile.TemporaryDirectory() as temporary:
        work = Path(temporary)

        def virgule(*arguments: str) -> None:
            done = subprocess.run([program, *arguments], cwd=work, capture_output=True, text=True)
            assert done.returncode == 0, done.stderr

        # As Spanish, the text trains a head for the mark before a word too.
        for split in ["train", "dev"]:
            (work / "1.txt").write_text(sample_text(split), "utf-8")
            virgule("corpus", "prepare", "1.txt", "--language=es", "--split", split, "--out=corpus")
        rows = (work / "corpus/es/dev/1.tsv").read_text("utf-8").splitlines()
        words = [row.split("\t")[0] for row in rows]
        (work / "ensemble.toml").write_text(
            f"window = {{ length = {LENGTH}, overlap = 0 }}\n[[member]]\nname = 'a'\n{keys}"
        )
        (work / "experiment.toml").write_text(
            "ensemble = 'ensemble.toml'\ncorpus.path = 'corpus'\n"
            "train = { words = 500, adapter_rank = 4, learning_rate = 3e-3, batch_size = 4 }"
        )
        virgule("run", "experiment.toml", "--out", "run")
        stored = load_file(next(work.glob("run/steps/predict-*/1.tsv.safetensors")))
        assert stored["probabilities"].std(axis=0).max() > 10 * TOLERANCE, "any model would agree"
        if "linear" in keys:
            context, compared = [], len(words)
        else:
            # A pair head's last word is made to end a sentence, which is no part of the model.
            context, compared = words[:CLOSING_WORDS], len(words) - 1

        largest = 0.0
        for flag in conversions:
            with tempfile.TemporaryDirectory() as out:
                virgule("convert", "run", flag, "--out", out)
                runpy.run_path(f"{out}/example.py", {"print": lambda *_: None})
                found = probabilities(Path(out), words + context)
            is_partial = flag == "--to=transformers" and "--all-heads" in conversions
            heads = {head for head, own in STORED.items() if own in stored}
            assert found.keys() == ({"logits"} if is_partial else heads)
            difference = max(
                np.abs(own[:compared] - stored[STORED[head]][:compared]).max()
                for head, own in found.items()
            )
            print(f"{name:24} {flag:18} {len(found)} head(s), within {difference:.1e}", flush=True)
            largest = np.maximum(largest, difference)
        return largest


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="only these members")
    parser.add_argument("--virgule", type=Path, default=ROOT / "target/release/virgule")
    parser.add_argument("--built-in", action="store_true", help="in place of the tiny members")
    options = parser.parse_args()
    hf.logging.disable_progress_bar()
    chosen = [
        own for own in members(options.built_in) if own[0] in options.names or not options.names
    ]
    assert chosen, "no member has such a name"
    differences = [largest_difference(options.virgule.resolve(), *member) for member in chosen]
    sys.exit(not all(difference < TOLERANCE for difference in differences))


if __name__ == "__main__":
    main()
