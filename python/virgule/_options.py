"""The types of the keyword options. Each is a flag of `virgule punctuate`, spelled with `_`."""

import os
from collections.abc import Iterable
from typing import Optional, TypedDict, Union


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
    vocabulary: Union[Iterable[str], str, os.PathLike[str], None]
    """Names, phrases and corrections (`at and t => AT&T`), or the path of a file of such lines."""
    clean: bool
    """Remove fillers such as `uh` and stutters such as `the the`."""
    dictation: bool
    """Turn spoken marks, such as `comma` and `new paragraph`, into marks."""
    encoding: Optional[str]
    """The encoding of a transcript's or a vocabulary's file that has no byte order mark."""


class SourceOptions(EditOptions, total=False):
    """Also how to read the source, and what counts as a word in it."""

    format: Optional[str]
    """The source's format, such as `text`, `srt` or `json`. By default it is detected."""
    field: Optional[str]
    """The field of each JSON record, or the column of a table, that holds its text."""
    dialect: Union[str, os.PathLike[str], None]
    """The path of a TOML file that says where other JSON keeps its words, times and speakers."""
    lines: bool
    """Treat each line as a text of its own."""
    lookahead: Optional[int]
    """Decide on a word once this many more have arrived."""
    digits: bool
    """Write numbers, money, dates, times, spelled letters and addresses in written form."""


class Options(SourceOptions, total=False):
    """Also the shape of the output."""

    sentences: bool
    """Give plain text, a sentence a line."""
    to: Optional[str]
    """`text` for paragraphs, or `srt` or `vtt` for new subtitles. `file` takes `text,srt` too."""
    out_field: Optional[str]
    """Keep each JSON record or row of a table as it is, and add the result as this field."""
    speakers: bool
    """Put the speaker's name before each turn of text or subtitles."""
    timestamps: bool
    """Open each paragraph or sentence with its time."""
    line_length: Optional[int]
    """The most characters in a line of subtitles."""
    cue_lines: Optional[int]
    """The most lines in a cue."""


class FileOptions(Options, total=False):
    """Also the shapes that only a file can have."""

    json: bool
    """List each word with its range of bytes in the file, its mark and every member's vote."""
