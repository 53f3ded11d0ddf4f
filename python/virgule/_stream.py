"""A source that arrives bit by bit."""

from __future__ import annotations

from . import _native


class Stream:
    """Punctuates text as it arrives. `Punctuator.stream` makes one.

    The strings that `push`, `flush` and `finish` return add up to the output for the whole text.
    Leaving a `with` block finishes the stream, and the last words are then in `rest`.
    """

    rest: str
    """What `finish` returned. It is empty until then."""

    def __init__(self, native: _native.Stream) -> None:
        self._native = native
        self.rest = ""

    def push(self, text: str) -> str:
        """Adds `text`, and returns the output that is due.

        The text may stop in the middle of a word, so put a space after each word that is complete.
        After an exception, the stream cannot be used again.
        """
        return self._native.push(text)

    def partial(self, guess: str = "") -> str:
        """Returns the waiting words and then a recogniser's `guess`, with provisional marks.

        Show it after the output so far, until the next call replaces it. It has no last mark, and
        changes nothing in the stream, which must be of plain text.
        """
        return self._native.partial(guess)

    def flush(self) -> str:
        """Returns the waiting words, without forcing a stop. Call it when the speaker stops."""
        return self._native.flush()

    def finish(self) -> str:
        """Ends the text, and returns the rest of the output."""
        self.rest = self._native.finish()
        return self.rest

    def __enter__(self) -> Stream:
        return self

    def __exit__(self, error_type: type[BaseException] | None, *_: object) -> None:
        if error_type is None and self._native.is_open():
            self.finish()
