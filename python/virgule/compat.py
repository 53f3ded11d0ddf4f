"""The interface of deepmultilingualpunctuation, on Virgule.

To switch, change the import:

>>> from virgule.compat import PunctuationModel
>>> text = PunctuationModel().restore_punctuation("Ist das eine Frage Frau Müller")
"""

from __future__ import annotations

import json
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from . import _native
from ._arguments import string, strings
from ._punctuator import Punctuator

__all__ = ["PunctuationModel"]

_REMOVED_MARKS = ".,;:!?"


class PunctuationModel:
    """Predicts the mark after each word, and leaves capitals as they are.

    Args:
        model: A built-in ensemble, an ensemble's folder or spec, or a transformers token
            classifier by its name on the hub or its folder.
    """

    def __init__(self, model: str = "multilingual") -> None:
        path = Path(model)
        is_local = path.exists() and not _native.is_built_in(model)
        self._model = str(path.absolute()) if is_local else model
        if (
            _native.is_built_in(model)
            or path.suffix == ".toml"
            or (path / "ensemble.toml").is_file()
        ):
            self._punctuator = Punctuator(model)
            return
        # That package gives a word the label of its last sub-token.
        checkpoint = json.dumps(self._model, ensure_ascii=False)
        member = f'[[member]]\nname = "model"\ncheckpoint = {checkpoint}\nlabel_on = "last"\n'
        with tempfile.TemporaryDirectory() as folder:
            spec = Path(folder, "ensemble.toml")
            spec.write_text(member, encoding="utf-8")
            self._punctuator = Punctuator(spec)

    def restore_punctuation(self, text: str, chunk_size: int = 230) -> str:
        """Returns the words of `text`, one space apart, with new marks in place of its own."""
        return self.prediction_to_text(self.predict(self.preprocess(text), chunk_size))

    def preprocess(self, text: str) -> list[str]:
        """Splits `text` into words without their marks. A mark beside a digit stays, as in 3.5."""
        padded = " " + string("text", text) + " "
        kept = (
            letter
            for before, letter, after in zip(padded, text, padded[2:])
            if letter not in _REMOVED_MARKS or before.isdecimal() or after.isdecimal()
        )
        return "".join(kept).split()

    def predict(self, words: Iterable[str], chunk_size: int = 230) -> list[list[Any]]:
        """Returns `[word, label, score]` for each word. The label is a mark, or `"0"` for none.

        `chunk_size` has no effect, since Virgule fits its windows to the model and clips nothing.
        """
        results = self._punctuator.words(strings("words", words), no_case=True, repunctuate=True)
        return [[result.word, result.mark, result.confidence] for result in results]

    def prediction_to_text(self, prediction: Iterable[Sequence[Any]]) -> str:
        """Joins what `predict` returned into a text. A word never gets the same mark twice."""
        return " ".join(
            word if label == "0" or word.endswith(label) else word + label
            for word, label, _ in prediction
        )

    def __reduce__(self) -> tuple[type[PunctuationModel], tuple[str], dict[str, str]]:
        return type(self), (self._model,), {"_digest": self._punctuator._native.digest}
