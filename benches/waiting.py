"""The rows in which someone waits: a first sentence, live captions, and short lines."""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from harness import Harness, Row, compared

LOOKAHEAD = 16
# The words that fill a live stream's context before it is timed.
WARM_UP = 64
STREAMS = 32
LINES, LINE_WORDS = 2000, 12


def sentence(harness: Harness) -> Iterator[tuple[str, Row]]:
    """The whole process for 20 words, once its files are in the caches."""
    text = harness.write("sentence.txt", " ".join(harness.words(20)))
    for name in ("en", "en-fast", "multilingual"):
        command = ["punctuate", "--ensemble", name, text]
        harness.run(*command)
        rounds = [harness.seconds_and_bytes(*command) for _ in range(harness.rounds)]
        seconds, peak = map(statistics.median, zip(*rounds, strict=True))
        yield name, Row("one sentence, time", f"{seconds * 1e3:,.0f} ms")
        yield name, Row("one sentence, memory", f"{peak / 1e6:,.0f} MB")


def cpu_seconds(process: int) -> float:
    """Linux's count for a process that is still running."""
    fields = Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def live_speed(harness: Harness, name: str, words: list[str]) -> float:
    """Writes a word to a pipe only when the word that the last one made due has come out."""
    flags = f"--format text --lookahead {LOOKAHEAD}".split()
    command = [harness.program, "punctuate", "--ensemble", name, "--threads", harness.threads]
    pipe = subprocess.PIPE
    with subprocess.Popen(
        [*map(str, command), *flags], stdin=pipe, stdout=pipe, bufsize=0
    ) as child:
        assert child.stdin and child.stdout
        clock = partial(cpu_seconds, child.pid) if harness.cpu_time else time.perf_counter
        output, start = b"", 0.0
        for count, word in enumerate(words, 1):
            child.stdin.write(f"{word} ".encode())
            while sum(part[:1].isalpha() for part in output.decode().split()) < count - LOOKAHEAD:
                output += child.stdout.read(1 << 16) or sys.exit(f"{child.args!r} stopped early")
            if count == WARM_UP:
                start = clock()
        seconds = clock() - start
        child.communicate()
    return (len(words) - WARM_UP) / seconds


def live(harness: Harness) -> Iterator[tuple[str, Row]]:
    for name, count in [("en", 200), ("en-fast", 800)]:
        words = harness.words(WARM_UP + harness.sized(count))
        speeds = [live_speed(harness, name, words) for _ in range(harness.rounds)]
        work = f"live captions, lookahead {LOOKAHEAD}"
        yield name, Row(work, f"{statistics.median(speeds):,.0f}")


def streams(harness: Harness) -> Iterator[tuple[str, Row]]:
    text = harness.text("streams.tsv", 100 * STREAMS)
    result = harness.bench("en-fast", text, "--streams", STREAMS, "--repeats", harness.rounds)
    ours, in_turn = result["words_per_second"], result["words_per_second_in_turn"]
    work = f"{STREAMS} live streams, pushed together"
    yield "en-fast", compared(work, ours, {"in turn": in_turn})


def lines(harness: Harness) -> Iterator[tuple[str, Row]]:
    count = harness.sized(LINES)
    words = harness.words(count * LINE_WORDS)
    short = [" ".join(words[at : at + LINE_WORDS]) for at in range(0, len(words), LINE_WORDS)]
    file = harness.write("lines.txt", "\n".join(short) + "\n")

    def speed(*flags: str) -> float:
        command = ["punctuate", "--ensemble", "en-fast", file, *flags]
        return len(words) / harness.seconds_and_bytes(*command)[0]

    harness.run("punctuate", "--ensemble", "en-fast", harness.write("word.txt", words[0]))
    ours, long = harness.medians({"lines": partial(speed, "--lines"), "text": speed}).values()
    work = f"{count:,} lines of {LINE_WORDS} words"
    yield "en-fast", compared(work, ours, {"as one text": long})
