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
    """A line of the table."""

    work: str
    ours: str
    others: str = ""
    ratio: str = ""

    def __str__(self) -> str:
        return f"| {self.work} | {self.ours} | {self.others} | {self.ratio} |"


def compared(work: str, ours: float, peers: Mapping[str, float]) -> Row:
    """A row of speeds, with the ratio of ours to the fastest peer's."""
    others = "; ".join(f"{name} {speed:,.0f}" for name, speed in peers.items())
    return Row(work, f"{ours:,.0f}", others, f"{ours / max(peers.values()):.2f}")


def output_of(command: Sequence[object]) -> str:
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, check=False)
    if done.returncode:
        sys.exit(f"{done.args} failed:\n{done.stderr}")
    return done.stdout


@dataclass
class Harness:
    program: Path
    corpus: Path
    scratch: Path
    threads: int
    rounds: int
    # Whether seconds are those that the threads ran for, and not those on the wall.
    cpu_time: bool
    # The factor on the lengths of the texts.
    size: float

    def clock(self) -> float:
        return time.process_time() if self.cpu_time else time.perf_counter()

    def sized(self, count: float) -> int:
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

    def text(self, name: str, words: int) -> Path:
        """A document of real text, which starts over if `dev` runs out."""
        return self.write(name, "".join(islice(cycle(self.rows("dev")), words)))

    def words(self, count: int, split: str = "dev") -> list[str]:
        """Words of real text as a recogniser gives them, which start over if the text runs out."""
        words = (row.split("\t")[0].strip().lower() for row in self.rows(split))
        return list(islice(cycle(filter(str.isalpha, words)), count))

    def text_of_windows(self, tokenizer: Tokenizer, windows: int, length: int) -> Path:
        """A document that all but fills so many windows, so that no thread is left a scrap."""
        # Seams fall between words, which wastes a few sub-tokens at each.
        room = windows * (length - 2 - OVERLAP - 2) + OVERLAP
        words = [" " + row.split("\t")[0] for row in islice(cycle(self.rows("dev")), room)]
        sizes = map(len, tokenizer.encode_batch(words, add_special_tokens=False))
        return self.text("text.tsv", sum(total <= room for total in accumulate(sizes)))

    def ensemble(self, member: str, length: int, overlap: int = OVERLAP) -> Path:
        """A built-in member alone, with its adapters merged as they are for the peers."""
        return self.write(
            "ensemble.toml",
            f"window = {{ length = {length}, overlap = {overlap} }}\n"
            f'[[member]]\nname = "one"\ncheckpoint = "built-in:{member}"\nmerge_adapters = true\n',
        )

    def experiment(self, base: str, words: int, adapter_rank: int | None) -> Path:
        """Trains one member in the way that a transformers token classifier is trained."""
        self.text("corpus/en/train/1.tsv", 10_000)
        self.text("corpus/en/dev/1.tsv", 100)
        self.write("trainee.toml", f'[[member]]\nname = "one"\nbase = "{base}"\n')
        adapters = f"adapter_rank = {adapter_rank}\nint8 = true\n" if adapter_rank else ""
        return self.write(
            "experiment.toml",
            'ensemble = "trainee.toml"\ncorpus.path = "corpus"\n'
            f'[train]\nrecipe = "paper"\ndropout = 0\nwords = {words}\n'
            f"batch_size = {BATCH_SIZE}\nlength = {TRAINING_LENGTH}\n{adapters}",
        )
