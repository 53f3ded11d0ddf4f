"""Compares the times that Virgule reads in subtitles with those of pysubs2 and ttconv.

Run it with `make test-subtitles`. The files are made from a seed: pysubs2 writes the SRT, WebVTT
and ASS, and the TTML has each kind of time expression and container. Each cue has two words that
no other has, so its start and end are found whatever the order of the cues.
"""

import random
import subprocess
import sys
import tempfile
import xml.etree.ElementTree as ET
from pathlib import Path

import pysubs2
from ttconv import model
from ttconv.imsc import reader

CUES = 40
TOLERANCE = 0.002

Times = dict[str, tuple[float, float]]


def words(index: int) -> str:
    return f"first{index} last{index}"


def with_pysubs2(path: Path, rng: random.Random) -> Times:
    subtitles = pysubs2.SSAFile()
    end = 0
    for index in range(CUES):
        start = end + rng.randrange(0, 200_000, 10)
        end = start + rng.randrange(500, 5000, 10)
        subtitles.append(pysubs2.SSAEvent(start=start, end=end, text=words(index)))
    rng.shuffle(subtitles.events)
    subtitles.save(str(path))
    return {cue.plaintext: (cue.start / 1e3, cue.end / 1e3) for cue in pysubs2.load(str(path))}


def expression(seconds: int, rng: random.Random) -> str:
    clock = f"00:{seconds // 60:02}:{seconds % 60:02}"
    forms = [f"{seconds}s", f"{seconds}000ms", f"{seconds * 25}f", f"{seconds * 25}t"]
    return rng.choice([*forms, f"{clock}.250", f"{clock}:{rng.randrange(12):02}"])


def ttml_body(container: str, timed: str, rng: random.Random) -> str:
    cues = []
    for index in range(CUES):
        start = rng.randrange(1, 5) if container == "seq" else 60 * index
        length = rng.choice([f'dur="{expression(2, rng)}"', f'end="{start + 5}s"'])
        begin = expression(start, rng) if container == "seq" else f"{start}s"
        cue = f'<{timed} begin="{begin}" {length}>{words(index)}</{timed}>'
        cues.append(cue if timed == "p" else f"<p>{cue}</p>")
    return f'<div begin="{expression(61, rng)}" timeContainer="{container}">{"".join(cues)}</div>'


def with_ttconv(path: Path, parameters: str, body: str) -> Times:
    path.write_text(
        '<tt xmlns="http://www.w3.org/ns/ttml" xmlns:ttp="http://www.w3.org/ns/ttml#parameter" '
        f'xml:lang="en" {parameters}><body>{body}</body></tt>',
        "utf-8",
    )
    times: Times = {}

    def visit(element: model.ContentElement, origin: float, end: float) -> None:
        if isinstance(element, model.Text):
            times[element.get_text()] = (origin, end)
            return
        if element.get_end() is not None:
            end = origin + float(element.get_end())
        for child in element:
            visit(child, origin + float(element.get_begin() or 0), end)

    visit(reader.to_model(ET.parse(path)).get_body(), 0, 0)
    return times


def differences(program: str, path: Path, expected: Times) -> list[str]:
    output = subprocess.run([program, path], check=True, capture_output=True, text=True).stdout
    rows = {row[0]: row for row in (line.split("\t") for line in output.splitlines() if line)}
    found = []
    for text, (start, end) in expected.items():
        first, last = text.split()
        ours = (float(rows[first][1]), float(rows[last][2]))
        if abs(ours[0] - start) > TOLERANCE or abs(ours[1] - end) > TOLERANCE:
            found.append(f"{path.name}: {text} is at {ours}, and not at {(start, end)}")
    return found


def main(program: str) -> int:
    rng = random.Random(1)
    # ttconv's default tick rate is 1 even where TTML makes it the frame rate, so both state it.
    rates = {
        "pal": 'ttp:frameRate="25" ttp:tickRate="25"',
        "ntsc": 'ttp:frameRate="24" ttp:frameRateMultiplier="1000 1001" ttp:tickRate="24"',
    }
    with tempfile.TemporaryDirectory() as folder:
        files = {}
        for extension in ["srt", "vtt", "ass", "ssa"]:
            path = Path(folder, f"cues.{extension}")
            files[path] = with_pysubs2(path, rng)
        for name, parameters in rates.items():
            for container, timed in [("par", "p"), ("seq", "p"), ("par", "span")]:
                path = Path(folder, f"{name}-{container}-{timed}.ttml")
                files[path] = with_ttconv(path, parameters, ttml_body(container, timed, rng))
        assert all(len(times) == CUES for times in files.values())
        found = [line for path in files for line in differences(program, path, files[path])]
    print(
        *found, f"{len(found)} of {CUES * len(files)} cues in {len(files)} files differ", sep="\n"
    )
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
