"""The record of words that were removed or rewritten."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class Rewrite:
    """Some words that `clean`, `dictation`, `vocabulary` or `digits` removed or rewrote."""

    kind: str
    """`filler`, `repeat`, `dictation`, `vocabulary`, `speaker` or `number`."""
    before: str
    """The words as they went in."""
    after: str
    """What is written for them, which is empty for a filler or a repeat."""
    span: tuple[int, int]
    """The indices at which they start and end in the string."""
    start: float | None = None
    """For timed words, when they start."""
    end: float | None = None
    """For timed words, when they end."""
