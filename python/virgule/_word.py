"""A word going in, and its result coming out."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Real

from ._errors import InputError


@dataclass(frozen=True)
class Word:
    """A word, and the vote on what follows it."""

    word: str
    """The word as it went in."""
    text: str
    """The word as it comes out, with its capitals and its mark."""
    mark: str
    """The mark chosen for it, or `"0"` for none. A mark that it already had is kept instead."""
    case: str
    """The pattern of capitals in `text`, such as `lower`, `capital` or `upper`."""
    confidence: float
    """The probability of `mark`, in the distribution that the vote decided by."""
    ends_sentence: bool
    """Whether a sentence ends after it."""
    votes: dict[str, str]
    """Each member's mark. It is empty for an item that is not speech, such as `[music]`."""
    span: tuple[int, int] | None = None
    """For a word of a string, the indices at which it starts and ends there."""
    start: float | None = None
    """For a timed word, when it starts."""
    end: float | None = None
    """For a timed word, when it ends."""
    speaker: str | None = None
    """The speaker's name, if the source gives it."""
    mark_before: str | None = None
    """The opening mark that is put before the word, such as `¿`, if there is one."""


def listed_word(index: int, item: object) -> tuple[str, float | None, float | None]:
    """Checks one item of a list of words, and returns it with its times, if it has them."""
    if isinstance(item, str):
        return item, None, None
    if isinstance(item, Sequence) and len(item) == 3 and isinstance(item[0], str):
        word, start, end = item
        if start is None and end is None:
            return word, None, None
        if isinstance(start, Real) and isinstance(end, Real):
            if not (math.isfinite(start) and math.isfinite(end) and start <= end):
                raise InputError(f"word {index}: {start} to {end} is not a span of seconds")
            return word, float(start), float(end)
    raise TypeError(f"word {index} must be a str or (word, start, end), not {item!r}")
