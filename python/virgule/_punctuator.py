"""The class that punctuates."""

from __future__ import annotations

import os
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple
from weakref import WeakValueDictionary

from . import _native
from ._arguments import items, string, strings
from ._errors import warn
from ._options import FileOptions, Options, SourceOptions
from ._rewrite import Rewrite
from ._stream import Stream
from ._word import Word, listed_word

if TYPE_CHECKING:
    from typing_extensions import Unpack


class _Settings(NamedTuple):
    """All that it takes to load a `Punctuator` again."""

    ensemble: str | None
    device: str
    precision: str | None
    threads: int | None
    progress: bool
    best: bool = False


# Unpickling looks here first, so that a forked child shares its parent's weights.
_loaded: WeakValueDictionary[_Settings, _native.Punctuator] = WeakValueDictionary()


class Punctuator:
    """One ensemble, or the built-in for each language. Make it once, and call it on many texts.

    Every call releases the GIL, and threads can share one `Punctuator`. It also works in a forked
    child, and pickles as its name, its settings and a digest of its weights.

    Args:
        ensemble: A built-in's name, such as `en-fast`, or the path of a run's folder, a
            packed folder or a spec. Base models that are not in the hub's cache are downloaded.
            By default, each text goes to its language's built-in, which is loaded at first need.
        best: Without an `ensemble`, whether to use the most accurate built-in for each language.
        device: `auto`, `cpu` or, in a build with that backend, a GPU such as `cuda:0`.
        precision: `f32`, `int8`, `bf16` or `f16`. By default it is `int8` for a built-in ensemble
            on the CPU, and otherwise `f32`.
        threads: How many threads to work on. By default there is one a core.
        progress: Whether downloads, long files and large batches show a bar on a terminal.
    """

    def __init__(
        self,
        ensemble: str | os.PathLike[str] | None = None,
        *,
        best: bool = False,
        device: str = "auto",
        precision: str | None = None,
        threads: int | None = None,
        progress: bool = True,
    ) -> None:
        if best and ensemble is not None:
            raise TypeError("give either an ensemble or best=True")
        name = None if ensemble is None else os.fspath(ensemble)
        self._native = _native.Punctuator(name, device, precision, threads, progress, best)
        # The process that unpickles this may work in another folder.
        if name is not None and not _native.is_built_in(name):
            name = str(Path(name).absolute())
        self._settings = _Settings(name, device, precision, threads, progress, best)
        _loaded[self._settings] = self._native

    @property
    def members(self) -> list[str]:
        """The names of the models that vote. If the language picks them, those for English."""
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
                A list takes only the `EditOptions`, and a removed item's `text` is empty.
        """
        if isinstance(words, str):
            results = self._native.words_in_text(words, options)
        else:
            listed = [listed_word(index, item) for index, item in enumerate(items("words", words))]
            results = self._native.listed_words(listed, options)
            for result, (_, start, end) in zip(results, listed):
                result.update(start=start, end=end)
        return [Word(**{**result, "votes": dict(result["votes"])}) for result in results]

    def rewrites(self, text: str, **options: Unpack[SourceOptions]) -> list[Rewrite]:
        """Returns the words that these options remove from `text` or rewrite in it, in order."""
        results = self._native.rewrites(string("text", text), options)
        return [Rewrite(**result) for result in results]

    def file(
        self,
        path: str | os.PathLike[str],
        out: str | os.PathLike[str] | None = None,
        *,
        in_place: bool = False,
        skip_existing: bool = False,
        rejects: str | os.PathLike[str] | None = None,
        **options: Unpack[FileOptions],
    ) -> None:
        """Punctuates a file of any format, or a folder. Each output appears whole or not at all.

        Args:
            path: The transcript. Its format is told from its extension, or else its first bytes.
            out: The folder to write to, or the file, whose extension chooses its format.
            in_place: Whether to overwrite the transcript instead.
            skip_existing: Whether to leave alone each output that exists.
            rejects: The file in which bad rows are set aside. Without one, a bad row is an error.
        """
        if not isinstance(in_place, bool):
            raise TypeError(f"in_place must be True or False, not {in_place!r}")
        if (out is None) != in_place:
            raise TypeError("give either out or in_place=True")
        self._native.file(path, out, skip_existing, rejects, options)

    def stream(self, **options: Unpack[Options]) -> Stream:
        """Starts a stream, of plain text unless `format` names another.

        With `lookahead=N`, a word comes out once N more have arrived. Without it, a word waits
        until every member's window is full.
        """
        return Stream(self._native.stream(options))

    def __repr__(self) -> str:
        if self._settings.ensemble is None:
            return f"Punctuator(best={self._settings.best})"
        return f"Punctuator({self._settings.ensemble!r})"

    def __getstate__(self) -> dict[str, Any]:
        # A cache that is keyed on the pickle, as that of Datasets is, must change with the results.
        state = {**vars(self), "_settings": self._settings._asdict()}
        state.update(_digest=self._native.digest, _version=_native.VERSION)
        del state["_native"]
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        settings = _Settings(**state["_settings"])
        digest = state.get("_digest")
        native = _loaded.get(settings)
        if native is None or native.digest != digest:
            native = _loaded[settings] = _native.Punctuator(*settings)
        vars(self).update(state, _settings=settings, _native=native)
        if digest not in (None, native.digest):
            warn([f"the weights of {self!r} have changed since it was pickled"])
