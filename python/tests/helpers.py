"""The sentences that the tiny ensemble learns, and a way to run the command."""

import subprocess
import sys
from pathlib import Path

FIXTURES = Path(__file__).resolve().parents[2] / "tests" / "fixtures"
COMMAND = [sys.executable, "-m", "virgule"]

SENTENCES = [
    "Well, we met Anna in Rome.",
    "Did the UN agree?",
    "They left early, so it rained.",
    "Where is the station?",
]
BARE = "well we met anna in rome did the un agree they left early so it rained"
PUNCTUATED = "Well, we met Anna in Rome. Did the UN agree? They left early, so it rained."
SRT = (
    "1\r\n00:00:00,000 --> 00:00:02,000\r\nwell we met <i>anna</i> in rome did\r\n\r\n"
    "2\r\n00:00:02,000 --> 00:00:04,000\r\nthe un agree they left early so it rained\r\n"
)


def command(*arguments, text="", folder=None):
    """The standard output of a `virgule` command that must succeed."""
    done = subprocess.run(
        [*COMMAND, *map(str, arguments)], input=text.encode(), capture_output=True, cwd=folder
    )
    assert done.returncode == 0, done.stderr.decode()
    return done.stdout.decode()


def flags(options):
    """The command's flags for these keywords."""
    return [
        "--" + name.replace("_", "-") + ("" if value is True else f"={value}")
        for name, value in options.items()
    ]


def utterances(count):
    """Texts of 1 to 13 words, which start at different places in the sentences."""
    words = BARE.split() * 2
    return [" ".join(words[index % 16 :][: 1 + index % 13]) for index in range(count)]
