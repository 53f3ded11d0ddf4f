"""Checks of arguments that several functions take."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TypeVar

T = TypeVar("T")


def string(name: str, value: str) -> str:
    """Returns `value`, which must be one string."""
    if not isinstance(value, str):
        remedy = "; Punctuator has batch for a list of texts, and words for a list of words"
        is_list = isinstance(value, (list, tuple))
        raise TypeError(f"{name} must be a str, not {type(value).__name__}{remedy * is_list}")
    return value


def items(name: str, values: Iterable[T]) -> list[T]:
    """Lists `values`. A string or a dict is refused, and not split into its letters or keys."""
    if isinstance(values, (str, bytes, Mapping)):
        raise TypeError(f"{name} must be a list of str, not one {type(values).__name__}")
    return list(values)


def strings(name: str, values: Iterable[str]) -> list[str]:
    """Lists `values`, which must all be strings."""
    listed = items(name, values)
    for index, item in enumerate(listed):
        if not isinstance(item, str):
            raise TypeError(f"{name}[{index}] must be a str, not {type(item).__name__}")
    return listed
