"""Runs Virgule, PyTorch, ONNX Runtime and OpenVINO in turn, and prints a Markdown table."""

import argparse
import os
import platform
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from importlib.metadata import version
from pathlib import Path

import engines
import jobs
import races
import torch
import waiting
from harness import Harness, Row, compared


def peak(harness: Harness) -> Iterator[tuple[str, Row]]:
    result = harness.bench("en-fast", harness.text("tiny.tsv", 20), "--peak")
    for work, ours, most in [
        ("f32 products, GFLOP/s", "matmul_gflops", "peak_gflops"),
        ("int8 products, GOP/s", "int8_matmul_gops", "int8_peak_gops"),
    ]:
        if ours in result:
            yield "", compared(work, result[ours], {"the peak": result[most]})


FOR_BUILT_INS: dict[str, Callable[[Harness], Iterator[tuple[str, Row]]]] = {
    "sentence": waiting.sentence,
    "live": waiting.live,
    "streams": waiting.streams,
    "lines": waiting.lines,
    "job": jobs.whole_job,
    "peak": peak,
}
FOR_EACH_MODEL: dict[str, Callable[[Harness, races.Model], Iterator[Row]]] = {
    "f32": partial(races.inference, precision="f32"),
    "int8": partial(races.inference, precision="int8"),
    "train": partial(races.training, adapter_rank=None),
    "adapters": partial(races.training, adapter_rank=16),
}


def parse_arguments() -> argparse.Namespace:
    parts = [*FOR_BUILT_INS, *FOR_EACH_MODEL]
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--virgule", type=Path, default=Path("target/release/virgule"), help="the program")
    add("--corpus", type=Path, default=Path("experiments/sample"), help="has en/{train,dev}/N.tsv")
    add("--work", type=Path, default=Path("target/bench"), help="where exports are written")
    add("--models", nargs="+", choices=races.MODELS, default=list(races.MODELS))
    add("--only", nargs="+", choices=parts, default=parts, help="the rows to measure")
    add("--rounds", type=int, default=5, help="measurements behind each median")
    add("--size", type=float, default=1, help="scales the texts")
    add("--threads", type=int, default=os.cpu_count())
    add("--cpu-time", action="store_true", help="count CPU seconds, for a busy machine")
    return parser.parse_args()


def measure(harness: Harness, options: argparse.Namespace) -> Iterator[tuple[str, Row]]:
    for part in filter(options.only.__contains__, FOR_BUILT_INS):
        yield from FOR_BUILT_INS[part](harness)
    for name in options.models:
        for part in filter(options.only.__contains__, FOR_EACH_MODEL):
            for row in FOR_EACH_MODEL[part](harness, races.MODELS[name]):
                yield name, row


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
        f"{torch.__version__}, ONNX Runtime {version('onnxruntime')} and OpenVINO "
        f"{version('openvino')}.\n\n"
        "| Model | Work | Virgule | Beside | Ratio |\n|---|---|---|---|---|"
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
