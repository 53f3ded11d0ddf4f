#!/usr/bin/env bash
# wheel.sh WHEEL: installs it in a new virtual environment, and uses it with no Rust on the path.
set -euo pipefail
wheel=$(realpath "$1")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
"${PYTHON:-python3}" -m venv "$scratch/venv"
cd "$scratch"
# Windows keeps a virtual environment's programs in `Scripts`.
programs=$scratch/venv/bin:$scratch/venv/Scripts
alone() { PATH=$programs "$@"; }

alone python -m pip install --quiet --no-index "$wheel"
printf '1\n00:00:00,000 --> 00:00:02,000\nhello how are you\n' >talk.srt
alone virgule punctuate talk.srt --ensemble "${ENSEMBLE:-en}" --out command.srt
alone python - "${ENSEMBLE:-en}" <<'END'
import sys
import virgule

p = virgule.Punctuator(sys.argv[1])
text = p("hello how are you")
assert text.startswith("Hello") and text.endswith("you?"), text
assert p.batch(["hello how are you"] * 2) == [text] * 2
timed = [("hello", 0.0, 0.4), ("how", 0.9, 1.0), ("are", 1.0, 1.1), ("you", 1.1, 1.4)]
assert p.words(timed)[-1].mark == "?"
p.file("talk.srt", out="python.srt")
with p.stream(lookahead=8) as s:
    start = s.push("hello how are you")
assert start + s.rest == text
END
cmp command.srt python.srt
grep 'you?' python.srt
