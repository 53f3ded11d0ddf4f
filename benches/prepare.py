"""Times `virgule corpus prepare` on as many words as the task's English training set has."""

import argparse
import json
import os
import subprocess
import tempfile
import time
import zipfile
from collections.abc import Callable, Iterator
from pathlib import Path
from xml.sax.saxutils import escape

ROOT = Path(__file__).resolve().parent.parent


def documents(texts: list[str], words: int) -> Iterator[str]:
    """The texts again and again, each with a first sentence of its own."""
    number = 0
    while words > 0:
        text = f"This is document number {number}.\n{texts[number % len(texts)]}"
        words -= sum(token != "-" for token in text.split())
        number += 1
        yield text


def write_folder(path: Path, texts: Iterator[str]) -> None:
    path.mkdir()
    for number, text in enumerate(texts):
        (path / f"{number}.txt").write_text(text, encoding="utf-8")


def write_file(path: Path, texts: Iterator[str]) -> None:
    with path.open("w", encoding="utf-8") as file:
        file.writelines(texts)


def write_opus(path: Path, texts: Iterator[str]) -> None:
    def tokens(word: str) -> str:
        parts = [word[:-1], word[-1]] if len(word) > 1 and word[-1] in ",.?:" else [word]
        return "".join(f'  <w id="w1.1">{escape(part)}</w>\n' for part in parts)

    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        known: dict[str, str] = {}
        for number, text in enumerate(texts):
            lines = text.splitlines()
            for line in lines:
                if line not in known:
                    known[line] = f"<s>\n{''.join(map(tokens, line.split()))}</s>\n"
            body = "".join(known[line] for line in lines)
            archive.writestr(f"xml/en/{number}.xml", f"<document>\n{body}</document>\n")


def measure(program: Path, source: Path, out: Path) -> str:
    """The child's own peak is asked for, since a fork starts out as large as its parent."""
    flags = ["--out", str(out), "--language", "en", "--json"]
    command = [str(program), "corpus", "prepare", str(source), *flags]
    began, peak = time.monotonic(), 0
    with subprocess.Popen(command, stdout=subprocess.PIPE) as child:
        while child.poll() is None:
            for line in Path(f"/proc/{child.pid}/status").read_text().splitlines():
                if line.startswith("VmHWM:"):
                    peak = int(line.split()[1])
            time.sleep(0.05)
        seconds = time.monotonic() - began
        report = json.loads(child.communicate()[0])
    words = sum(size["words"] for size in report["sets"].values())
    return f"{words:,} words, {seconds:.1f} s, {peak / 1024:.0f} MiB"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--text", type=Path, required=True, help="a folder of punctuated text")
    parser.add_argument("--words", type=int, default=34_000_000)
    parser.add_argument("--program", type=Path, default=ROOT / "target/release/virgule")
    args = parser.parse_args()
    texts = [path.read_text(encoding="utf-8") for path in sorted(args.text.rglob("*.txt"))]
    if not texts:
        parser.error(f"{args.text} holds no .txt files")
    writers: dict[str, Callable[[Path, Iterator[str]], None]] = {
        "folder": write_folder,
        "one-file.txt": write_file,
        "opus.zip": write_opus,
    }
    print(f"{os.cpu_count()} cores")
    for name, write in writers.items():
        with tempfile.TemporaryDirectory() as folder:
            source = Path(folder) / name
            write(source, documents(texts, args.words))
            print(f"{name}: {measure(args.program, source, Path(folder) / 'out')}", flush=True)


if __name__ == "__main__":
    main()
