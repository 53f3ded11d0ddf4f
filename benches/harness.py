"""Runs Virgule on specs and text written for the purpose, and takes medians in turn."""

import json
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate, cycle, islice
from pathlib import Path
from typing import Any

from tokenizers import Tokenizer

OVERLAP = 40
BATCH_SIZE = 8
TRAINING_LENGTH = 64

# A child's peak memory starts at its parent's, and ours holds PyTorch. So a bare Python starts it.
METER = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
peak = used.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
print(time.perf_counter() - start, used.ru_utime + used.ru_stime, peak)
"""


@dataclass
class Row:
    """A line of the table. `met` is None where there is no target."""

    work: str
    ours: str
    others: str = ""
    ratio: str = ""
    target: str = ""
    met: bool | None = None

    def __str__(self) -> str:
        verdict = {True: "met", False: "**missed**", None: ""}[self.met]
        cells = [self.work, self.ours, self.others, self.ratio, self.target, verdict]
        return f"| {' | '.join(cells)} |"


def at_least(work: str, ours: float, others: str, ratio: float, target: float) -> Row:
    """A row of words a second."""
    return Row(work, f"{ours:,.0f}", others, f"{ratio:.2f}", str(target), ratio >= target)


def output_of(command: Sequence[object]) -> str:
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, check=False)
    if done.returncode:
        sys.exit(f"{done.args} failed:\n{done.stderr}")
    return done.stdout


def quoted(path: Path) -> str:
    return json.dumps(str(path.resolve()), ensure_ascii=False)


@dataclass
class Harness:
    program: Path
    corpus: Path
    scratch: Path
    threads: int
    rounds: int
    # Whether seconds are those that the threads ran for, and not those on the wall.
    cpu_time: bool
    # The factor on the lengths of the texts that whole processes are timed on.
    size: float

    def clock(self) -> float:
        return time.process_time() if self.cpu_time else time.perf_counter()

    def sized(self, count: int) -> int:
        return max(1, round(count * self.size))

    def medians(self, contestants: Mapping[str, Callable[[], float]]) -> dict[str, float]:
        """Each round runs everyone, so that a busy spell on the machine falls on all alike."""
        results: dict[str, list[float]] = {name: [] for name in contestants}
        for _ in range(self.rounds):
            for name, measure in contestants.items():
                # The last one's threads spin for a moment before they sleep.
                time.sleep(0.1)
                results[name].append(measure())
        return {name: statistics.median(values) for name, values in results.items()}

    def run(self, *arguments: object) -> str:
        return output_of([self.program, *arguments, "--threads", self.threads])

    def bench(self, *arguments: object) -> Any:
        clock = ["--cpu-time"] if self.cpu_time else []
        return json.loads(self.run("bench", *arguments, *clock, "--json"))

    def seconds_and_bytes(self, *arguments: object) -> tuple[float, float]:
        """A command's time and peak memory."""
        command = [self.program, *arguments, "--threads", self.threads]
        wall, cpu, peak = output_of([sys.executable, "-c", METER, *command]).split()
        return float(cpu if self.cpu_time else wall), float(peak)

    def write(self, name: str, text: str) -> Path:
        path = self.scratch / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
        return path

    def rows(self, split: str) -> list[str]:
        files = sorted((self.corpus / "en" / split).glob("*.tsv"))
        lines = [line for file in files for line in file.read_text("utf-8-sig").split("\n")]
        return [f"{line}\n" for line in lines if line] or sys.exit(f"{self.corpus}: no en/{split}")

    def text(self, name: str, words: int, skip: int = 0) -> Path:
        """A document of real text, which starts over if `dev` runs out."""
        return self.write(name, "".join(islice(cycle(self.rows("dev")), skip, skip + words)))

    def words(self, count: int) -> list[str]:
        """Words of real text as a recogniser gives them, which start over if `dev` runs out."""
        words = (row.split("\t")[0].strip().lower() for row in self.rows("dev"))
        return list(islice(cycle(filter(str.isalpha, words)), count))

    def text_of_windows(self, model: Path, windows: int, length: int) -> Path:
        """A document that all but fills so many windows, so that no thread is left a scrap."""
        tokenizer = Tokenizer.from_file(str(model / "tokenizer.json"))
        tokenizer.no_padding()
        # Seams fall between words, which wastes a few sub-tokens at each.
        room = windows * (length - 2 - OVERLAP - 2) + OVERLAP
        words = [" " + row.split("\t")[0] for row in islice(cycle(self.rows("dev")), room)]
        sizes = map(len, tokenizer.encode_batch(words, add_special_tokens=False))
        return self.text("text.tsv", sum(total <= room for total in accumulate(sizes)))

    def ensemble(self, checkpoint: Path, length: int) -> Path:
        return self.write(
            f"ensemble-{length}.toml",
            f"window = {{ length = {length}, overlap = {OVERLAP} }}\n"
            f'[[member]]\nname = "one"\ncheckpoint = {quoted(checkpoint)}\n',
        )

    def experiment(
        self,
        base: Path,
        corpus: Path,
        words: int,
        adapter_rank: int,
        member_keys: str = "",
        train_keys: str = "",
    ) -> Path:
        """Trains one member in the way that a transformers token classifier is trained."""
        self.write(
            "trainee.toml", f'[[member]]\nname = "one"\nbase = {quoted(base)}\n{member_keys}'
        )
        return self.write(
            "experiment.toml",
            'ensemble = "trainee.toml"\n'
            f'corpus = {{ path = {quoted(corpus)}, languages = ["en"] }}\n'
            f'[train]\nrecipe = "paper"\ndropout = 0\nwords = {words}\n'
            f"batch_size = {BATCH_SIZE}\nlength = {TRAINING_LENGTH}\n"
            f"adapter_rank = {adapter_rank}\n{train_keys}",
        )
