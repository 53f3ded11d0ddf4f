"""The rows in which Virgule and its peers run one model on the same windows.

Virgule goes first and writes down its windows. The peers get those very token ids, ready as
tensors, and are credited with the same words.
"""

import json
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import engines
import runtimes
from engines import Engine, Window, Workload
from harness import BATCH_SIZE, TRAINING_LENGTH, Harness, Row, compared
from tokenizers import Tokenizer

LENGTHS = [128, 512]
# Sub-tokens times layers that a thread gets in one measurement: over a second at base size.
WORK = 6144
# Words in a sub-token of English text, on the low side.
WORDS_PER_TOKEN = 0.8
SCORED_WORDS = 20_000
CALIBRATION_WORDS = 5000


@dataclass
class Model:
    member: str
    base: str
    layers: int


MODELS = {
    "distilroberta": Model("en-fast/distilroberta", "distilbert/distilroberta-base", 6),
    "modernbert": Model("en/modernbert", "answerdotai/ModernBERT-base", 22),
    "modernbert-large": Model("en-best/modernbert-large", "answerdotai/ModernBERT-large", 28),
}


class Export:
    """A built-in member as `virgule convert` writes it for ONNX."""

    def __init__(self, harness: Harness, model: Model) -> None:
        folder = harness.scratch / model.member
        if not folder.exists():
            spec = harness.ensemble(model.member, LENGTHS[0])
            harness.run("convert", spec, "--to", "onnx", "--out", folder)
        self.graph = folder / "model.onnx"
        self.tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self.about = json.loads((folder / "config.json").read_text("utf-8"))["virgule"]

    def windows(self, words: list[str]) -> Iterator[tuple[Window, list[int]]]:
        """Windows that do not overlap, each with the positions of its words' labels."""
        chunks: list[list[str]] = [[]]
        filled = 0
        for word in words:
            size = len(
                self.tokenizer.encode([word], is_pretokenized=True, add_special_tokens=False)
            )
            if filled + size > LENGTHS[0] - 2:
                chunks.append([])
                filled = 0
            chunks[-1].append(word)
            filled += size
        for chunk in chunks:
            encoding = self.tokenizer.encode(chunk, is_pretokenized=True)
            spans = map(encoding.word_to_tokens, range(len(chunk)))
            is_first = self.about["label_on"] == "first"
            yield encoding.ids, [start if is_first else end - 1 for start, end in spans]

    def predict(self, engine: Engine, words: list[str]) -> str:
        """The rows of a TSV file with the marks that `engine` gives."""
        labels = self.about["outputs"]["logits"]
        marks: list[str] = []
        for window, positions in self.windows(words):
            logits = engine(*engines.padded([window]))[0, positions]
            marks.extend(labels[row.argmax()] for row in logits)
        rows = zip(words, marks, strict=True)
        return "".join(f"{word}\t{int(mark in '.?')}\t{mark}\n" for word, mark in rows)


def race(
    harness: Harness,
    work: str,
    arguments: list[object],
    enter: Callable[[Workload], Mapping[str, Callable[[], float]]],
) -> Row:
    """`enter` readies the peers once the windows are known."""
    windows = harness.scratch / "windows.json"

    def ours() -> float:
        return float(harness.bench(*arguments, "--windows", windows)["words_per_second"])

    ours()
    medians = harness.medians({"Virgule": ours, **enter(Workload.read(windows))})
    return compared(work, medians.pop("Virgule"), medians)


def inference(harness: Harness, model: Model, precision: str) -> Iterator[Row]:
    export = Export(harness, model)
    words = harness.words(harness.sized(CALIBRATION_WORDS), "train")
    calibration = [window for window, _ in export.windows(words)]
    peers = {
        "ONNX Runtime": runtimes.onnx_runtime(export.graph, precision, harness.threads),
        "OpenVINO": runtimes.open_vino(export.graph, precision, harness.threads, calibration),
    }

    def enter(workload: Workload) -> dict[str, Callable[[], float]]:
        timed: dict[str, Callable[[], float]] = {}
        for name, engine in peers.items():
            best = workload.best_for(engine, harness.clock)
            # OpenVINO compiles kernels for each new shape. Ours has an untimed pass too.
            best.words_per_second(engine, harness.clock)
            title = f"{name} (batch {len(best.batches[0])})"
            timed[title] = partial(best.words_per_second, engine, harness.clock)
        return timed

    for length in LENGTHS:
        windows = harness.threads * harness.sized(WORK / model.layers / length)
        text = harness.text_of_windows(export.tokenizer, windows, length)
        spec = harness.ensemble(model.member, length)
        arguments = [spec, text, "--precision", precision, "--repeats", 1]
        yield race(harness, f"{precision}, windows of {length} tokens", arguments, enter)
    yield accuracy(harness, model, precision, export, peers)


def accuracy(
    harness: Harness, model: Model, precision: str, export: Export, peers: dict[str, Engine]
) -> Row:
    gold = harness.text("gold/1.tsv", harness.sized(SCORED_WORDS))
    words = [row.split("\t")[0] for row in gold.read_text("utf-8").splitlines()]

    def macro_f1(folder: Path) -> str:
        scores = json.loads(harness.run("score", gold.parent, folder, "--json"))
        return f"{scores['macro_f1']:.3f}"

    ours = harness.scratch / "predicted" / model.member / precision
    spec = harness.ensemble(model.member, LENGTHS[0], overlap=0)
    harness.run("predict", spec, gold.parent, "--out", ours, "--precision", precision)
    others = []
    for name, engine in peers.items():
        theirs = harness.write("peer/1.tsv", export.predict(engine, words))
        others.append(f"{name} {macro_f1(theirs.parent)}")
    return Row(f"{precision}, macro F1 on {len(words):,} words", macro_f1(ours), "; ".join(others))


def training(harness: Harness, model: Model, adapter_rank: int | None) -> Iterator[Row]:
    """Every weight in f32 or, with a rank, adapters in int8."""

    def enter(workload: Workload) -> dict[str, Callable[[], float]]:
        timed: dict[str, Callable[[], float]] = {}
        for precision in ["f32", "bf16"] if adapter_rank and engines.has_bf16() else ["f32"]:
            step = engines.training(engines.classifier(model.base), adapter_rank, precision)
            # The first step allocates the optimiser's state. Ours is not timed either.
            step(*engines.padded(workload.batches[0]))
            timed[f"PyTorch {precision}"] = partial(workload.words_per_second, step, harness.clock)
        return timed

    step_tokens = BATCH_SIZE * TRAINING_LENGTH
    timed_steps = harness.sized(max(2, harness.threads * WORK / model.layers / step_tokens))
    words = int((1 + timed_steps) * step_tokens * WORDS_PER_TOKEN)
    work = f"adapters of rank {adapter_rank} in int8" if adapter_rank else "every weight in f32"
    experiment = harness.experiment(model.base, words, adapter_rank)
    yield race(harness, f"training {work}", [experiment, "--train"], enter)
