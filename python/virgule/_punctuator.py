"""A loaded ensemble."""

from __future__ import annotations

import os
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple
from weakref import WeakValueDictionary

from . import _native
from ._arguments import items, string, strings
from ._options import FileOptions, Options, SourceOptions
from ._stream import Stream
from ._word import Word, listed_word

if TYPE_CHECKING:
    from typing_extensions import Unpack


class _Settings(NamedTuple):
    """All that it takes to load a `Punctuator` again."""

    ensemble: str
    device: str
    precision: str | None
    threads: int | None
    progress: bool


# Unpickling looks here first, so that a forked child shares its parent's weights.
_loaded: WeakValueDictionary[_Settings, _native.Punctuator] = WeakValueDictionary()


class Punctuator:
    """A loaded ensemble. Load it once, and call it on any number of texts.

    Every call releases the GIL, and threads can share one `Punctuator`. It also works in a forked
    child, and pickles as its name and settings, without its weights.

    Args:
        ensemble: `en`, `en-fast`, `en-best`, `multilingual`, or the path of a run's folder, a
            packed folder or a spec. Base models that are not in the hub's cache are downloaded.
        device: `auto`, `cpu` or, in a build with that backend, a GPU such as `cuda:0`.
        precision: `f32`, `int8`, `bf16` or `f16`. By default it is `int8` for a built-in ensemble
            on the CPU, and otherwise `f32`.
        threads: How many threads to work on. By default there is one a core.
        progress: Whether downloads, long files and large batches show a bar on a terminal.
    """

    def __init__(
        self,
        ensemble: str | os.PathLike[str] = "en",
        *,
        device: str = "auto",
        precision: str | None = None,
        threads: int | None = None,
        progress: bool = True,
    ) -> None:
        name = os.fspath(ensemble)
        self._native = _native.Punctuator(name, device, precision, threads, progress)
        # The process that unpickles this may work in another folder.
        name = name if _native.is_built_in(name) else str(Path(name).absolute())
        self._settings = _Settings(name, device, precision, threads, progress)
        _loaded[self._settings] = self._native

    @property
    def members(self) -> list[str]:
        """The names of the models that vote."""
        return self._native.members()

    def __call__(self, text: str, **options: Unpack[Options]) -> str:
        """Returns `text` with its marks and capitals, as `virgule punctuate` would print it.

        The text may be in any format that the command reads, such as SRT.
        """
        return self._native.text(string("text", text), options)

    def batch(self, texts: Iterable[str], **options: Unpack[Options]) -> list[str]:
        """Returns what one call for each text would, in order, but is faster on short texts."""
        return self._native.batch(strings("texts", texts), options)

    def words(
        self,
        words: str | Iterable[str | tuple[str, float, float]],
        **options: Unpack[SourceOptions],
    ) -> list[Word]:
        """Returns the mark, case and confidence of each word.

        Args:
            words: Either a string, whose words are returned with their spans in it, or a list with
                one result for each item. An item is a word, or `(word, start, end)` in seconds.
                A list takes only the `EditOptions`.
        """
        if isinstance(words, str):
            results = self._native.words_in_text(words, options)
        else:
            listed = [listed_word(index, item) for index, item in enumerate(items("words", words))]
            results = self._native.listed_words(listed, options)
            for result, (_, start, end) in zip(results, listed):
                result.update(start=start, end=end)
        members = self.members
        return [Word(**{**own, "votes": dict(zip(members, own["votes"]))}) for own in results]

    def file(
        self,
        path: str | os.PathLike[str],
        out: str | os.PathLike[str] | None = None,
        *,
        in_place: bool = False,
        **options: Unpack[FileOptions],
    ) -> None:
        """Punctuates a file of any format. The output appears whole or not at all.

        Args:
            path: The transcript. Its format is told from its extension, or else its first bytes.
            out: The file or folder to write to.
            in_place: Whether to overwrite the transcript instead.
        """
        if not isinstance(in_place, bool):
            raise TypeError(f"in_place must be True or False, not {in_place!r}")
        if (out is None) != in_place:
            raise TypeError("give either out or in_place=True")
        self._native.file(path, out, options)

    def stream(self, **options: Unpack[Options]) -> Stream:
        """Starts a stream, of plain text unless `format` names another.

        With `lookahead=N`, a word comes out once N more have arrived. Without it, a word waits
        until every member's window is full.
        """
        return Stream(self._native.stream(options))

    def __repr__(self) -> str:
        return f"Punctuator({self._settings.ensemble!r})"

    def __getstate__(self) -> dict[str, Any]:
        state = {**vars(self), "_settings": self._settings._asdict()}
        del state["_native"]
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        settings = _Settings(**state["_settings"])
        native = _loaded.get(settings) or _native.Punctuator(*settings)
        _loaded[settings] = native
        vars(self).update(state, _settings=settings, _native=native)
