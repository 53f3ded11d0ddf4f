"""Restores punctuation and capitals with a voting ensemble of transformers.

>>> import virgule
>>> virgule.Punctuator("en")("hello how are you")
'Hello, how are you?'
"""

from ._errors import (
    DeviceError,
    FileError,
    FormatError,
    InputError,
    NetworkError,
    NotFoundError,
    VirguleError,
    VirguleWarning,
)
from ._native import VERSION as _VERSION
from ._options import EditOptions, FileOptions, Options, SourceOptions
from ._punctuator import Punctuator
from ._rewrite import Rewrite
from ._run import Predictions, Run
from ._score import Ratios, Score, score
from ._stream import Stream
from ._word import Word

__version__: str = _VERSION

__all__ = [
    "DeviceError",
    "EditOptions",
    "FileError",
    "FileOptions",
    "FormatError",
    "InputError",
    "NetworkError",
    "NotFoundError",
    "Options",
    "Predictions",
    "Punctuator",
    "Ratios",
    "Rewrite",
    "Run",
    "Score",
    "SourceOptions",
    "Stream",
    "VirguleError",
    "VirguleWarning",
    "Word",
    "score",
]
