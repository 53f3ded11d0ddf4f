"""The types of the keyword options. Each is a flag of `virgule punctuate`, spelled with `_`."""

from typing import Literal, Optional, TypedDict


class EditOptions(TypedDict, total=False):
    """What may change in the words."""

    language: Optional[str]
    """The language, such as `fr`, whose typography applies."""
    marks: Optional[str]
    """The only marks that may be put in, such as `",.?"`."""
    no_case: bool
    """Leave every letter as it is."""
    recase: bool
    """Give ALL-CAPS words their ordinary case."""
    repunctuate: bool
    """Replace the marks that are there already."""


class SourceOptions(EditOptions, total=False):
    """Also how to read the source."""

    format: Optional[str]
    """The source's format, such as `text`, `srt` or `json`. By default it is detected."""
    field: Optional[str]
    """The field of each JSON record that holds its text."""
    lines: bool
    """Treat each line as a text of its own."""
    lookahead: Optional[int]
    """Decide on a word once this many more have arrived."""


class Options(SourceOptions, total=False):
    """Also the shape of the output."""

    sentences: bool
    """Give plain text, a sentence a line."""
    to: Optional[Literal["text"]]
    """Give plain text, in paragraphs that end at long pauses and changes of speaker."""


class FileOptions(Options, total=False):
    """Also the shapes that only a file can have."""

    json: bool
    """List each word with its range of bytes in the file, its mark and every member's vote."""
