"""Bad input raises an exception that says what to do, and advice is a warning."""

import pickle
from pathlib import Path

import pytest
from helpers import BARE, SRT

import virgule
from virgule import DeviceError, FileError, InputError, NotFoundError, VirguleWarning


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda p: p(b"well"), TypeError, "str"),
        (lambda p: p(["well", "then"]), TypeError, "batch for a list of texts"),
        (lambda p: p.batch({"text": [BARE]}), TypeError, "not one dict"),
        (lambda p: p.words({"well": 1}), TypeError, "not one dict"),
        (lambda p: p(BARE, vocabulary={"a": "B"}), TypeError, "a list of str or the path"),
        (lambda p: p.file("talk.srt", in_place="no"), TypeError, "True or False"),
        (lambda p: p("\ud800"), UnicodeEncodeError, "surrogates"),
        (lambda p: p(BARE, mark="."), TypeError, 'no option "mark"'),
        (lambda p: p(BARE, json=True), TypeError, 'no option "json"'),
        (lambda p: p(BARE, marks="!"), InputError, r"does not know the mark.*\(marks\)"),
        (lambda p: p(BARE, format="doc"), InputError, 'format="doc": use one of text'),
        (lambda p: p(BARE, field="a"), InputError, r'\(format="jsonl"\)'),
        (lambda p: p(BARE, to="pdf"), InputError, 'to="pdf": use text'),
        (lambda p: p(BARE, to="text", sentences=True), InputError, "either to or sentences"),
        (lambda p: p(BARE, lookahead=-1), InputError, "-1 is out of range"),
        (lambda p: p.stream(lookahead=1001), InputError, "at most 1000"),
        (lambda p: p.batch(BARE), TypeError, "a list of str"),
        (lambda p: p.batch(["a", None]), TypeError, r"texts\[1\]"),
        (lambda p: p.batch(["a"] * 600 + ['{"text": ']), InputError, "^text 600: "),
        (lambda p: p.batch([], marks="!"), InputError, "does not know the mark"),
        (lambda p: p.words(["a"], lines=True), TypeError, 'no option "lines"'),
        (lambda p: p.file("talk.srt"), TypeError, "either out or in_place"),
        (lambda p: p.file("talk.srt", "talk.srt"), InputError, r"\(out\).*\(in_place\)"),
        (lambda p: p.file("talk.srt", in_place=True, json=True), InputError, "name an output"),
        (lambda p: p.file("absent.srt", "out.srt"), FileNotFoundError, "absent.srt"),
        (lambda p: p.file("-", "out.srt"), NotFoundError, "cannot read"),
        (lambda p: p.file("talk.srt", "talk.srt/out.srt"), FileError, "cannot write"),
    ],
)
def test_a_bad_call_is_refused_and_writes_nothing(p, tmp_path, monkeypatch, call, error, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "talk.srt").write_bytes(SRT.encode())
    with pytest.raises(error, match=message):
        call(p)
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [SRT.encode()]


@pytest.mark.parametrize(
    ("settings", "error", "message"),
    [
        ({"device": "abacus"}, InputError, 'device="abacus"'),
        ({"device": "cuda"}, DeviceError, "cuda"),
        ({"precision": "bf16"}, DeviceError, 'precision="int8"'),
        ({"threads": 0}, InputError, "from 1 to 1024"),
        ({"threads": "2"}, TypeError, "threads must be an int"),
    ],
)
def test_bad_settings_are_refused(ensemble, settings, error, message):
    with pytest.raises(error, match=message):
        virgule.Punctuator(ensemble, **settings)


def test_an_exception_can_be_sent_from_a_worker_process():
    with pytest.raises(NotFoundError, match="absent") as caught:
        virgule.Punctuator("absent")
    copy = pickle.loads(pickle.dumps(caught.value))
    assert (type(copy), str(copy)) == (NotFoundError, str(caught.value))


def in_a_stream(p, text, **options):
    with p.stream(**options) as stream:
        stream.push(text)
        stream.push(text)


def in_a_file(p, text, **options):
    Path("talk.txt").write_text(text)
    p.file("talk.txt", in_place=True, **options)


@pytest.mark.parametrize(
    "call",
    [
        lambda p, text, **options: p(text, **options),
        lambda p, text, **options: p.batch([text, text], **options),
        lambda p, text, **options: p.words(text.split(), **options),
        in_a_stream,
        in_a_file,
    ],
)
def test_advice_is_one_warning_at_the_callers_line(p, tmp_path, monkeypatch, capfd, call):
    monkeypatch.chdir(tmp_path)
    with pytest.warns(VirguleWarning, match="the language is German") as caught:
        call(p, BARE, language="de")
    assert [warning.filename for warning in caught] == [__file__]
    assert capfd.readouterr() == ("", "")
