"""Runs Virgule, PyTorch and ONNX Runtime in turn, and prints a Markdown table.

Virgule goes first and writes down its windows. The peers get those very token ids, ready as
tensors, and are credited with the same words.
"""

import argparse
import os
import platform
import tempfile
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from pathlib import Path

import engines
import jobs
import onnxruntime
import scale
import torch
import transformers as hf
import waiting
from engines import Workload
from harness import BATCH_SIZE, TRAINING_LENGTH, Harness, Row, at_least

BASES = ["distilbert/distilroberta-base", "google-bert/bert-base-uncased"]
SMALL_BASE = "sentence-transformers/all-MiniLM-L6-v2"
PARTS = [
    *["sentence", "live", "streams", "lines", "process", "job", "size"],
    *["f32", "int8", "train", "bf16", "adapters", "adapters-int8", "peak", "start"],
    *["local", "documents", "corpus"],
]

# Sub-tokens times layers that a thread gets in one measurement: over a second at base size.
WORK = 6144
# Words in a sub-token of English text, on the low side.
WORDS_PER_TOKEN = 0.8


def layers(model: Path) -> int:
    return int(hf.AutoConfig.from_pretrained(model).num_hidden_layers)


def race(
    harness: Harness,
    arguments: list[object],
    enter: Callable[[Workload], Mapping[str, Callable[[], float]]],
) -> tuple[float, dict[str, float]]:
    """Our median and each peer's. `enter` readies the peers once the windows are known."""
    windows = harness.scratch / "windows.json"

    def ours() -> float:
        return float(harness.bench(*arguments, "--windows", windows)["words_per_second"])

    ours()
    peers = enter(Workload.read(windows))
    medians = harness.medians({"Virgule": ours, **peers})
    return medians.pop("Virgule"), medians


def compared(work: str, ours: float, peers: dict[str, float], rival: float, target: float) -> Row:
    others = "; ".join(f"{name} {speed:,.0f}" for name, speed in peers.items())
    return at_least(work, ours, others, ours / rival, target)


def inference(harness: Harness, model: Path, precision: str, work: int) -> Iterator[Row]:
    peers = {"ONNX Runtime": engines.onnx_runtime(model, precision, harness.threads)}
    if precision == "f32":
        peers["PyTorch"] = engines.pytorch(model)

    def enter(workload: Workload) -> dict[str, Callable[[], float]]:
        best = {name: workload.best_for(engine, harness.clock) for name, engine in peers.items()}
        return {
            f"{name} (batch {len(batched.batches[0])})": partial(
                batched.words_per_second, peers[name], harness.clock
            )
            for name, batched in best.items()
        }

    for length in (128, 512):
        windows = harness.threads * max(1, work // layers(model) // length)
        text = harness.text_of_windows(model, windows, length)
        arguments = [
            harness.ensemble(model, length),
            text,
            "--precision",
            precision,
            "--repeats",
            1,
        ]
        ours, theirs = race(harness, arguments, enter)
        name = f"{precision} inference, length {length}"
        yield compared(
            name, ours, theirs, max(theirs.values()), 1.4 if precision == "int8" else 1.15
        )


def training(
    harness: Harness, model: Path, adapter_rank: int, precision: str, work: int
) -> Iterator[Row]:
    name = f"training adapters of rank {adapter_rank}" if adapter_rank else "training every weight"
    name += f" in {precision}"
    if precision == "bf16" and not engines.has_avx512_bf16():
        yield Row(name, "not timed", "this processor has no bf16 instructions", "", "1.1", None)
        return

    def enter(workload: Workload) -> dict[str, Callable[[], float]]:
        peers = {"PyTorch f32": engines.pytorch_training(model, adapter_rank, bf16=False)}
        if precision != "f32" and engines.has_bf16():
            peers["PyTorch bf16"] = engines.pytorch_training(model, adapter_rank, bf16=True)
        for step in peers.values():
            # The first step allocates the optimiser's state. Ours is not timed either.
            step(*engines.padded(workload.batches[0]))
        timed = partial(workload.words_per_second, clock=harness.clock)
        return {peer: partial(timed, step) for peer, step in peers.items()}

    step_tokens = BATCH_SIZE * TRAINING_LENGTH
    # A training step costs about three forward passes.
    timed_steps = max(3, round(harness.threads * work / layers(model) / step_tokens / 3))
    words = int((1 + timed_steps) * step_tokens * WORDS_PER_TOKEN)
    keys = "" if precision == "f32" else f"{precision} = true\n"
    corpus = scale.tiny_corpus(harness)
    experiment = harness.experiment(model, corpus, words, adapter_rank, train_keys=keys)
    ours, theirs = race(harness, [experiment, "--train"], enter)
    target = {"f32": 1.25, "bf16": 1.1, "int8": 1.4}[precision]
    yield compared(name, ours, theirs, max(theirs.values()), target)


def peak(harness: Harness, model: Path) -> Iterator[Row]:
    result = harness.bench(harness.ensemble(model, 128), harness.text("tiny.tsv", 20), "--peak")
    ours, most = result["matmul_gflops"], result["peak_gflops"]
    cells = f"{ours:.0f} GFLOP/s", f"{most:.0f} at the machine's peak", f"{ours / most:.2f}"
    yield Row("f32 matrix products", *cells, "", None)
    if "int8_peak_gops" in result:
        ours, most = result["int8_matmul_gops"], result["int8_peak_gops"]
        cells = f"{ours:.0f} GOP/s", f"{most:.0f} at the machine's peak", f"{ours / most:.2f}"
        yield Row("int8 matrix products", *cells, "0.7", ours / most >= 0.7)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--virgule", type=Path, default=Path("target/release/virgule"), help="the program")
    add("--corpus", type=Path, default=Path("experiments/sample"), help="has en/{train,dev}/N.tsv")
    add("--work", type=Path, default=Path("target/bench"), help="where exports are kept")
    add("--bases", nargs="+", default=BASES, help="hub names of BERT or RoBERTa models")
    add("--small-base", default=SMALL_BASE, help="the base for local, documents and corpus")
    add("--only", nargs="*", choices=PARTS, default=PARTS, help="the rows to measure")
    add("--ensemble", type=Path, help="a trained run's ensemble.toml, to score in int8 and f32")
    add("--rounds", type=int, default=5, help="measurements behind each median")
    add("--longer", type=int, default=1, help="makes each race this many times as long")
    add("--size", type=float, default=1, help="scales the texts of live, lines, process and job")
    add("--threads", type=int, default=os.cpu_count())
    add("--cpu-time", action="store_true", help="count CPU seconds, for a busy machine")
    return parser.parse_args()


def measure(harness: Harness, options: argparse.Namespace) -> Iterator[tuple[str, Row]]:
    for_built_ins: dict[str, Callable[[Harness], Iterator[tuple[str, Row]]]] = {
        "sentence": waiting.sentence,
        "live": waiting.live,
        "streams": waiting.streams,
        "lines": waiting.lines,
        "process": partial(jobs.process, work=options.work),
        "job": jobs.whole_job,
        "size": waiting.size,
    }
    for name in filter(options.only.__contains__, for_built_ins):
        yield from for_built_ins[name](harness)
    work = WORK * options.longer
    for_each_base: dict[str, Callable[[Harness, Path], Iterator[Row]]] = {
        "f32": partial(inference, precision="f32", work=work),
        "int8": partial(inference, precision="int8", work=work),
        "train": partial(training, adapter_rank=0, precision="f32", work=work),
        "bf16": partial(training, adapter_rank=0, precision="bf16", work=work),
        "adapters": partial(training, adapter_rank=16, precision="f32", work=work),
        "adapters-int8": partial(training, adapter_rank=16, precision="int8", work=work),
        "peak": peak,
        "start": scale.start,
    }
    for_small_base: dict[str, Callable[[Harness, Path], Iterator[Row]]] = {
        "local": scale.local_attention,
        "documents": scale.documents,
        "corpus": scale.corpus,
    }
    plan = [(base, for_each_base) for base in options.bases] + [
        (options.small_base, for_small_base)
    ]
    for base, parts in plan:
        for name in filter(options.only.__contains__, parts):
            for row in parts[name](harness, engines.classifier(base, options.work)):
                yield base.split("/")[-1], row
    if options.ensemble:
        for row in scale.accuracy(harness, options.ensemble):
            yield options.ensemble.resolve().parent.name, row


def processor() -> str:
    """The processor's name, with the numbers that tell its generation where Linux gives them."""
    info = Path("/proc/cpuinfo")
    lines = info.read_text().splitlines() if info.exists() else []
    facts = {key.strip(): value.strip() for key, _, value in (row.partition(":") for row in lines)}
    details = [f"{key} {facts[key]}" for key in ("cpu family", "model") if key in facts]
    details.append(torch.backends.cpu.get_cpu_capability())
    return f"{facts.get('model name', platform.processor())} ({', '.join(details)})"


def main() -> None:
    options = parse_arguments()
    engines.set_up(options.threads)
    print(
        f"Words a {'CPU ' if options.cpu_time else ''}second unless a unit is given; medians of "
        f"{options.rounds} on {options.threads} threads of {processor()}, beside PyTorch "
        f"{torch.__version__} and ONNX Runtime {onnxruntime.__version__}.\n\n"
        "| Model | Work | Virgule | Beside | Ratio | Target | |\n|---|---|---|---|---|---|---|"
    )
    options.work.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=options.work) as scratch:
        program, corpus = options.virgule.resolve(), options.corpus.resolve()
        harness = Harness(
            program,
            corpus,
            Path(scratch),
            options.threads,
            options.rounds,
            options.cpu_time,
            options.size,
        )
        for model, row in measure(harness, options):
            print(f"| {model} {row}", flush=True)


if __name__ == "__main__":
    main()
