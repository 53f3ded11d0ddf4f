"""Trains members, converts them, and checks that transformers gives a document the same labels."""

import argparse
import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import torch
import transformers as hf

LENGTH = 64
TINY = sorted(str(path) for path in (Path(__file__).resolve().parent / "fixtures/models").iterdir())
REAL = "distilbert/distilroberta-base"
DERIVED = "local_attention = 16\nembedding_size = 512"
# All that a tiny random base can learn is to give no mark, so it is kept from learning much.
SLOW = "train.learning_rate = 2e-5"
# A real one needs these to dare a mark after so short a training.
EAGER = 'train.words = 16_000\nclass_weights = { "," = 8, "." = 8 }'


def chunks(words: list[str], sizes: list[int]) -> Iterator[list[str]]:
    """Windows that do not overlap, filled from the left."""
    start, filled = 0, 0
    for index, size in enumerate(sizes):
        if filled + size > LENGTH - 2:
            yield words[start:index]
            start, filled = index, 0
        filled += size
    yield words[start:]


@torch.inference_mode()
def labels_in_transformers(folder: Path, words: list[str]) -> Iterator[str]:
    tokenizer = hf.AutoTokenizer.from_pretrained(folder)
    model, loaded = hf.AutoModelForTokenClassification.from_pretrained(
        folder, output_loading_info=True
    )
    assert not any(loaded.values()), loaded
    alone = tokenizer([[w] for w in words], is_split_into_words=True, add_special_tokens=False)
    for chunk in chunks(words, [len(ids) for ids in alone["input_ids"]]):
        inputs = tokenizer(chunk, is_split_into_words=True, return_tensors="pt")
        last = {word: at for at, word in enumerate(inputs.word_ids())}
        if model.config.virgule.get("global_token"):
            inputs["global_attention_mask"] = torch.zeros_like(inputs["input_ids"])
            inputs["global_attention_mask"][0, 0] = 1
        best = model(**inputs).logits[0].argmax(-1).tolist()
        yield from (model.config.id2label[best[last[word]]] for word in range(len(chunk)))


def differences(member: str, options: argparse.Namespace, work: Path) -> int:
    (work / "ensemble.toml").write_text(f'window.overlap = 0\n[[member]]\nname = "a"\n{member}')
    (work / "experiment.toml").write_text(
        f'ensemble = "ensemble.toml"\ncorpus.path = {json.dumps(str(options.corpus.resolve()))}\n'
        f'corpus.languages = ["en"]\n[train]\nwords = 8000\nlength = {LENGTH}\nhead = "linear"\n'
        "adapter_rank = 8\nlearning_rate = 2e-3"
    )
    document = (options.corpus / "en/dev/1.tsv").resolve()
    for command in (
        ["train", "experiment.toml", "--out", "run"],
        ["predict", "run/ensemble.toml", document, "--out", "ours"],
        ["convert", "run/ensemble.toml", "--out", "converted"],
    ):
        subprocess.run(
            [options.virgule.resolve(), *command], cwd=work, check=True, stdout=subprocess.DEVNULL
        )
    rows = [line.split("\t") for line in (work / "ours/1.tsv").read_text("utf-8").splitlines()]
    theirs = labels_in_transformers(work / "converted", [row[0] for row in rows])
    different = sum(row[2] != label for row, label in zip(rows, theirs, strict=True))
    marks = sum(row[2] != "0" for row in rows)
    print(f"{member!r}: {len(rows)} words, {marks} marks, {different} differences")
    assert len({row[2] for row in rows}) > 1, "one label for every word would agree by chance"
    return different


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--virgule", type=Path, default=Path("target/release/virgule"))
    parser.add_argument("--corpus", type=Path, default=Path("experiments/sample"))
    options = parser.parse_args()
    hf.logging.disable_progress_bar()
    members = [f"base = {json.dumps(base)}\n{SLOW}" for base in TINY]
    members += [f'base = "{REAL}"\n{EAGER}\n{keys}' for keys in ("", DERIVED)]
    total = 0
    for member in members:
        with tempfile.TemporaryDirectory() as work:
            total += differences(member, options, Path(work))
    sys.exit(total > 0)


if __name__ == "__main__":
    main()
