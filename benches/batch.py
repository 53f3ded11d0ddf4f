"""Times `Punctuator.batch` on short texts against one call on the same words as one text."""

from __future__ import annotations

import argparse
import itertools
import statistics
import time
from collections.abc import Callable
from pathlib import Path

import virgule

SAMPLE = Path(__file__).resolve().parent.parent / "experiments" / "sample" / "en" / "train"


def bare_words(text: Path | None) -> list[str]:
    """The words of `text`, or else of the sample corpus, without marks or capitals."""
    if text is None:
        files = sorted(SAMPLE.iterdir())
        return [row.split()[0] for file in files for row in file.read_text("utf-8").splitlines()]
    words = (word.strip(',.?!:;-"') for word in text.read_text("utf-8").lower().split())
    return [word for word in words if word]


def seconds(call: Callable[[], object]) -> tuple[float, float]:
    """The wall time and the CPU time of one call."""
    wall, cpu = time.perf_counter(), time.process_time()
    call()
    return time.perf_counter() - wall, time.process_time() - cpu


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ensemble", default="en-fast")
    parser.add_argument("--text", type=Path, help="the words, repeated if there are too few")
    parser.add_argument("--texts", type=int, default=2000)
    parser.add_argument("--words", type=int, default=12, help="the mean length of a short text")
    parser.add_argument("--rounds", type=int, default=2)
    arguments = parser.parse_args()

    source = itertools.cycle(bare_words(arguments.text))
    lengths = [max(1, arguments.words + index % 9 - 4) for index in range(arguments.texts)]
    texts = [" ".join(itertools.islice(source, length)) for length in lengths]
    p = virgule.Punctuator(arguments.ensemble, progress=False)
    if p.batch(texts[:200]) != [p(text) for text in texts[:200]]:
        raise SystemExit("a batch and single calls give different text")

    calls: dict[str, Callable[[], object]] = {
        "one long text": lambda: p(" ".join(texts)),
        "batch": lambda: p.batch(texts),
    }
    # The calls take turns, so that a change in the machine's load affects them alike.
    rounds = [[seconds(call) for call in calls.values()] for _ in range(arguments.rounds)]
    for index, name in enumerate(calls):
        for clock, unit in enumerate(["second", "CPU second"]):
            rate = statistics.median(sum(lengths) / times[index][clock] for times in rounds)
            ratio = statistics.median(times[0][clock] / times[index][clock] for times in rounds)
            print(f"{name}: {rate:,.0f} words a {unit}, {ratio:.2f} of one long text")


if __name__ == "__main__":
    main()
