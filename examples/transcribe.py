"""Turns an English recording into punctuated subtitles, with wav2vec 2.0 and Virgule.

pip install torch transformers soundfile scipy
python examples/transcribe.py talk.wav > talk.srt
"""

from __future__ import annotations

import argparse
import json

import soundfile
from scipy.signal import resample_poly
from transformers import pipeline

import virgule

SAMPLE_RATE = 16_000


def recognise(recording: str) -> list[dict[str, object]]:
    """Returns the recording's words, in capitals and with no marks, and their times in seconds."""
    channels, rate = soundfile.read(recording, dtype="float32", always_2d=True)
    samples = resample_poly(channels.mean(axis=1), SAMPLE_RATE, rate)
    recogniser = pipeline("automatic-speech-recognition", "facebook/wav2vec2-base-960h")
    heard = recogniser(samples, return_timestamps="word", chunk_length_s=30)
    timed = ((word["text"], *word["timestamp"]) for word in heard["chunks"])
    return [{"word": word, "start": float(start), "end": float(end)} for word, start, end in timed]


def main() -> None:
    parser = argparse.ArgumentParser(description="Prints a recording's subtitles as SRT.")
    parser.add_argument("recording", help="a WAV, FLAC, Ogg or MP3 file")
    parser.add_argument("--ensemble", default="en")
    arguments = parser.parse_args()

    transcript = json.dumps({"words": recognise(arguments.recording)})
    print(virgule.Punctuator(arguments.ensemble)(transcript, recase=True, to="srt"), end="")


if __name__ == "__main__":
    main()
