"""The rows of the table in which Virgule is compared with itself."""

import json
import statistics
import tomllib
from collections.abc import Iterator
from functools import partial
from itertools import cycle, islice
from pathlib import Path

from harness import Harness, Row, output_of

LOCAL_WIDTH = 64
DOCUMENT_WORDS = 10_000
CORPUS_WORDS = 34_000_000


def start(harness: Harness, model: Path) -> Iterator[Row]:
    command = ["predict", harness.ensemble(model, 128), harness.text("tiny.tsv", 20)]
    measure = partial(harness.seconds_and_bytes, *command, "--out", harness.scratch / "start")
    seconds = harness.medians({"start": lambda: measure()[0]})["start"]
    yield Row("start to first output", f"{seconds:.2f} s", "", "", "under 1 s", seconds < 1)


def tiny_corpus(harness: Harness) -> Path:
    harness.text("tiny/en/train/1.tsv", DOCUMENT_WORDS)
    harness.text("tiny/en/dev/1.tsv", 100)
    return harness.scratch / "tiny"


def local_attention(harness: Harness, model: Path) -> Iterator[Row]:
    run = harness.scratch / "local"
    keys = f"local_attention = {LOCAL_WIDTH}\nwindow = {{ length = 4096 }}\n"
    harness.run("run", harness.experiment(model, tiny_corpus(harness), 400, 16, keys), "--out", run)
    member = tomllib.loads((run / "ensemble.toml").read_text("utf-8"))["member"][0]
    text = harness.text_of_windows(model, harness.threads, 4096)

    def speed(length: int) -> float:
        ensemble = harness.ensemble(run / member["checkpoint"], length)
        return float(harness.bench(ensemble, text, "--repeats", 1)["words_per_second"])

    long, short = harness.medians({str(n): partial(speed, n) for n in (4096, 512)}).values()
    work = f"local attention {LOCAL_WIDTH} wide, length 4,096"
    ratio = long / short
    yield Row(work, f"{long:,.0f}", f"{short:,.0f} at 512", f"{ratio:.2f}", "0.8", ratio >= 0.8)


def documents(harness: Harness, model: Path) -> Iterator[Row]:
    ensemble = harness.ensemble(model, 128)
    runs: dict[int, list[tuple[float, float]]] = {4: [], 40: []}
    for count in runs:
        for index in range(count):
            harness.text(f"documents-{count}/{index}.tsv", 500, skip=500 * index)
    for _ in range(harness.rounds):
        for count, results in runs.items():
            folder, out = (harness.scratch / f"{name}-{count}" for name in ("documents", "out"))
            results.append(harness.seconds_and_bytes("predict", ensemble, folder, "--out", out))
    for column, (what, unit, size, most) in enumerate(
        [("time", "s", 1, 11), ("memory", "MB", 1e6, 1.2)]
    ):
        few, many = (statistics.median(run[column] for run in runs[n]) / size for n in runs)
        cells = f"{many:.1f} {unit}", f"{few:.1f} {unit} for 4", f"{many / few:.2f}"
        yield Row(f"{what} for 40 documents", *cells, f"at most {most}", many / few <= most)


def corpus(harness: Harness, model: Path) -> Iterator[Row]:
    """Repeats `train` by hard links, and measures once: memory hardly varies."""
    rows, count = harness.rows("train"), CORPUS_WORDS // DOCUMENT_WORDS
    source = cycle(rows)
    originals = [
        harness.write(f"large/en/train/{index}.tsv", "".join(islice(source, DOCUMENT_WORDS)))
        for index in range(min(count, len(rows) // DOCUMENT_WORDS + 1))
    ]
    for index in range(len(originals), count):
        originals[0].with_name(f"{index}.tsv").hardlink_to(originals[index % len(originals)])
    small, large = (
        harness.bench(harness.experiment(model, folder, 2000, 16), "--train")["peak_memory_bytes"]
        for folder in (tiny_corpus(harness), harness.scratch / "large")
    )
    cells = f"{large / 1e6:,.0f} MB", f"{small / 1e6:,.0f} MB with 10,000 words"
    extra = f"{(large - small) / 1e6:+,.0f} MB"
    yield Row("training on 34 million words", *cells, extra, "under 1 GB more", large - small < 1e9)


def accuracy(harness: Harness, ensemble: Path) -> Iterator[Row]:
    def macro_f1(precision: str) -> float:
        gold, out = harness.corpus / "en" / "dev", harness.scratch / precision
        harness.run("predict", ensemble, gold, "--out", out, "--precision", precision)
        scores = json.loads(output_of([harness.program, "score", gold, out, "--json"]))
        return float(scores["macro_f1"])

    int8, f32 = macro_f1("int8"), macro_f1("f32")
    cells = f"{int8:.4f}", f"{f32:.4f} in f32", f"{int8 - f32:+.4f}"
    yield Row("int8 macro F1 on dev", *cells, "within 0.003", abs(int8 - f32) <= 0.003)
