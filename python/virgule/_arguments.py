"""Checks of arguments that several functions take."""

from __future__ import annotations

from collections.abc import Iterable


def strings(name: str, items: Iterable[str]) -> list[str]:
    """Lists `items`, which must all be strings. One string is refused, and not split in letters."""
    if isinstance(items, (str, bytes)):
        raise TypeError(f"{name} must be a list of str, not one {type(items).__name__}")
    listed = list(items)
    for index, item in enumerate(listed):
        if not isinstance(item, str):
            raise TypeError(f"{name}[{index}] must be a str, not {type(item).__name__}")
    return listed
