"""Turns an English recording into punctuated subtitles, with wav2vec 2.0 and Virgule.

pip install torch transformers soundfile scipy
python examples/transcribe.py talk.wav > talk.srt
"""

from __future__ import annotations

import argparse
from collections.abc import Iterator

import soundfile
from scipy.signal import resample_poly
from transformers import pipeline

import virgule

SAMPLE_RATE = 16_000
LINE_LENGTH = 42


def recognise(recording: str) -> list[tuple[str, float, float]]:
    """Returns the recording's words, in capitals and with no marks, and their times in seconds."""
    channels, rate = soundfile.read(recording, dtype="float32", always_2d=True)
    samples = resample_poly(channels.mean(axis=1), SAMPLE_RATE, rate)
    recogniser = pipeline("automatic-speech-recognition", "facebook/wav2vec2-base-960h")
    heard = recogniser(samples, return_timestamps="word", chunk_length_s=30)
    return [(word["text"], *word["timestamp"]) for word in heard["chunks"]]


def cues(words: list[virgule.Word]) -> Iterator[list[virgule.Word]]:
    """Cuts the words into cues of one line. A cue ends with its sentence, or at a late comma."""
    cue: list[virgule.Word] = []
    for word in words:
        if cue:
            length = len(" ".join(own.text for own in [*cue, word]))
            is_late_mark = cue[-1].mark != "0" and length > LINE_LENGTH / 2
            if cue[-1].ends_sentence or is_late_mark or length > LINE_LENGTH:
                yield cue
                cue = []
        cue.append(word)
    if cue:
        yield cue


def timestamp(seconds: float | None) -> str:
    """Writes a time as SRT does."""
    minutes, milliseconds = divmod(round((seconds or 0) * 1000), 60_000)
    return (
        f"{minutes // 60:02}:{minutes % 60:02}:{milliseconds // 1000:02},{milliseconds % 1000:03}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description="Prints a recording's subtitles as SRT.")
    parser.add_argument("recording", help="a WAV, FLAC, Ogg or MP3 file")
    parser.add_argument("--ensemble", default="en")
    arguments = parser.parse_args()

    words = virgule.Punctuator(arguments.ensemble).words(
        recognise(arguments.recording), recase=True
    )
    for number, cue in enumerate(cues(words), start=1):
        print(number)
        print(timestamp(cue[0].start), "-->", timestamp(cue[-1].end))
        print(*(word.text for word in cue), end="\n\n")


if __name__ == "__main__":
    main()
