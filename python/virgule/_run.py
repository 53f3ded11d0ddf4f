"""A finished run's labels and probabilities, as arrays."""

from __future__ import annotations

import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from . import _native
from ._errors import InputError


@dataclass(frozen=True, repr=False)
class Predictions:
    """What each member and the vote predicted for one set, with a row for every word.

    A system is a member's name, or `ensemble` for the vote. `numpy.asarray` views the arrays
    without copying them.
    """

    marks: list[str]
    """The marks. A label is an index into this list."""
    documents: dict[str, range]
    """The rows of each document."""
    words: list[str]
    """The word in each row."""
    gold: memoryview[int] | None
    """The true labels as `uint8`, or `None` if the set has none."""
    labels: dict[str, memoryview[int]]
    """Each system's labels as `uint8`."""
    probabilities: dict[str, memoryview[float]]
    """A `float32` matrix of `[words, marks]` for each system that gives probabilities."""

    def columns(self, system: str = "ensemble") -> dict[str, list[Any]]:
        """Returns the table of one system, as `pandas.DataFrame` or `polars.DataFrame` takes it.

        Its columns are `document`, `word`, `gold` if there is any, `predicted`, and a probability
        for each mark, such as `p(?)`. Labels are written as marks, which `score` takes.
        """
        if system not in self.labels:
            raise InputError(f"there is no system {system!r}; use one of {', '.join(self.labels)}")
        columns: dict[str, list[Any]] = {
            "document": [name for name, rows in self.documents.items() for _ in rows],
            "word": list(self.words),
        }
        for name, labels in [("gold", self.gold), ("predicted", self.labels[system])]:
            if labels is not None:
                columns[name] = [self.marks[label] for label in labels]
        if system in self.probabilities:
            flat = self.probabilities[system].cast("B").cast("f")
            for index, mark in enumerate(self.marks):
                columns[f"p({mark})"] = list(flat[index :: len(self.marks)])
        return columns

    def __repr__(self) -> str:
        return f"<Predictions for {len(self.words)} words by {', '.join(self.labels)}>"


class Run:
    """The folder that `virgule run` wrote. Reading it opens no model.

    Args:
        folder: The run, such as `runs/quickstart`.
        corpus: Where its corpora are, if they have moved. Each is a folder, or `NAME=DIR` for a
            corpus that has a name.
    """

    def __init__(
        self,
        folder: str | os.PathLike[str],
        *,
        corpus: str | os.PathLike[str] | Iterable[str | os.PathLike[str]] = (),
    ) -> None:
        moved = [corpus] if isinstance(corpus, (str, os.PathLike)) else list(corpus)
        self._native = _native.Run(Path(folder).absolute(), moved)

    @property
    def sets(self) -> list[str]:
        """The sets that the run predicted, such as `en/dev`."""
        return self._native.sets

    def write_words(self, out: str | os.PathLike[str]) -> None:
        """Writes the table of `virgule words`, with a row for each word of every set and seed.

        The name of `out` must end in `.parquet` or `.csv`.
        """
        self._native.write_words(out)

    def predictions(self, name: str) -> Predictions:
        """Returns every system's labels and probabilities for one of the `sets`."""
        read = self._native.predictions(name)
        documents, start = {}, 0
        for document, words in read["documents"]:
            documents[document] = range(start, start + words)
            start += words
        shape = [len(read["words"]), len(read["marks"])]
        return Predictions(
            marks=read["marks"],
            documents=documents,
            words=read["words"],
            gold=None if read["gold"] is None else memoryview(read["gold"]),
            labels={system: memoryview(labels) for system, labels, _ in read["systems"]},
            probabilities={
                system: memoryview(cells).cast("f", shape)
                for system, _, cells in read["systems"]
                if cells
            },
        )
