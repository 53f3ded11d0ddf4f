"""Scores labels as the shared task's organisers do."""

from __future__ import annotations

import json
from collections.abc import Iterable
from typing import Any, TypedDict

from . import _native
from ._arguments import strings


class Ratios(TypedDict):
    """The scores of one class. Its `support` is how often it occurs in the gold."""

    precision: float
    recall: float
    f1: float
    support: int


class Score(TypedDict):
    """The scores that `virgule score` gives for one set, under the same keys as in its JSON."""

    words: int
    macro_f1: float
    macro_precision: float
    macro_recall: float
    micro_f1_marks: float
    sentence_end: Ratios
    labels: dict[str, Ratios]
    iwslt: Ratios
    iwslt_labels: dict[str, Ratios]
    confusion: dict[str, dict[str, int]]
    intervals: dict[str, list[float]]
    resampling: dict[str, Any]


def score(gold: Iterable[str], predicted: Iterable[str], *, marks: str | None = None) -> Score:
    """Scores the predicted mark after each word against the gold one.

    >>> score(["0", ",", "0", "."], ["0", "0", "0", "."])["sentence_end"]["f1"]
    1.0

    Args:
        gold: The true mark after each word, with `"0"` for none.
        predicted: A system's mark after each of the same words.
        marks: The marks that can occur, such as `",.?!"`. By default they are `",.?-:"`.
    """
    symbols = None if marks is None else [symbol for symbol in marks if not symbol.isspace()]
    scores: Score = json.loads(
        _native.score(strings("gold", gold), strings("predicted", predicted), symbols)
    )
    return scores
