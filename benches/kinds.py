"""Punctuates the texts of kinds.txt, and prints the share of each kind that comes out right."""

import argparse
import re
import subprocess
from pathlib import Path

ABBREVIATION = re.compile(r"(etc|vs|dr|\w\.\w)\.")


def read_kinds(path: Path) -> dict[tuple[str, str], list[str]]:
    """The texts of each language and kind."""
    kinds = {}
    for section in path.read_text(encoding="utf-8").split("\n## ")[1:]:
        heading, *texts = section.strip().splitlines()
        language, kind = heading.split(" ", 1)
        kinds[language, kind] = texts
    return kinds


def bare(text: str) -> str:
    """The text as a recogniser gives it, where only an abbreviation has a full stop."""
    words = re.sub(r"[\[\],?¿]", "", text).lower().split()
    return " ".join(word if ABBREVIATION.fullmatch(word) else word.rstrip(".") for word in words)


def is_right(text: str, output: str) -> bool:
    # French is written with a no-break space before `?`.
    return text[text.index("[") + 1 : text.index("]")] in " ".join(output.split())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ensemble")
    parser.add_argument("--languages", nargs="+", default=["en"])
    parser.add_argument("--virgule", default="target/release/virgule", help="the program")
    arguments = parser.parse_args()
    command = [arguments.virgule, "punctuate", "--lines", "--ensemble", arguments.ensemble]
    for (language, kind), texts in read_kinds(Path(__file__).with_suffix(".txt")).items():
        if language not in arguments.languages:
            continue
        lines = "\n".join(map(bare, texts))
        outputs = subprocess.check_output(
            [*command, "--language", language], input=lines, encoding="utf-8"
        )
        pairs = zip(texts, outputs.splitlines(), strict=True)
        wrong = [output for text, output in pairs if not is_right(text, output)]
        print(f"{language}, {kind}: {len(texts) - len(wrong)} of {len(texts)}")
        for output in wrong:
            print(f"    {output}")


if __name__ == "__main__":
    main()
