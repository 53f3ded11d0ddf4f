"""Texts, batches, files and streams give the bytes that the command gives."""

import pickle
import re

import pytest
from helpers import BARE, PUNCTUATED, SRT, command, flags, utterances

import virgule

VOICES = (
    "WEBVTT\n\n00:00.000 --> 00:02.000\n<v Ann>did the un agree\n\n"
    "00:02.000 --> 00:04.000\n<v Bo>they left early\n"
)
CASES = [
    (BARE, {}),
    ("", {}),
    ("\ufeff«well» we  met anna 🙂\r\nin rome\n", {}),
    (" ".join([BARE] * 130), {}),
    (BARE, {"marks": ".?", "no_case": True}),
    (BARE.upper(), {"recase": True}),
    ("Well we. met Anna, in rome", {"repunctuate": True}),
    ("well we met\nanna in rome\n", {"lines": True}),
    (BARE, {"lookahead": 2}),
    (BARE, {"sentences": True}),
    (SRT, {}),
    (SRT, {"to": "text"}),
    (SRT, {"to": "vtt", "line_length": 20, "cue_lines": 1}),
    (VOICES, {"to": "text", "speakers": True}),
    ("we met twenty five of them", {"digits": True}),
    ("first where is the station\n", {"format": "kaldi"}),
    ('{"said": "did the un agree"}\n', {"field": "said"}),
]


def test_a_built_in_ensemble_is_loaded_by_name():
    p = virgule.Punctuator("en-fast", device="cpu", threads=1)
    assert p("where is the station") == "Where is the station?"
    texts = ["so", "where is the station", "i think that we should go home now"]
    assert p.batch(texts) == [p(text) for text in texts]


@pytest.mark.parametrize(
    ("keywords", "text", "options", "name"),
    [
        ({}, BARE, {}, "en"),
        ({}, BARE, {"language": "fr"}, "multilingual"),
        ({}, "wir haben noch brot und wurst im kühlschrank", {}, "multilingual"),
        ({"best": True}, BARE, {}, "en-best"),
    ],
)
def test_the_language_picks_the_built_in(monkeypatch, tmp_path, keywords, text, options, name):
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    p = pickle.loads(pickle.dumps(virgule.Punctuator(**keywords)))
    with pytest.raises(virgule.VirguleError, match=f"built-in:{name}/"):
        p(text, **options)


def test_marks_and_capitals_are_restored(p):
    assert p(BARE) == PUNCTUATED
    assert p.members == ["bert", "roberta"]


@pytest.mark.parametrize(("text", "options"), CASES, ids=range(len(CASES)))
def test_every_method_gives_the_commands_bytes(p, ensemble, tmp_path, text, options):
    expected = command("punctuate", "--ensemble", ensemble, *flags(options), text=text)
    assert p(text, **options) == expected
    assert p.batch([text, text], **options) == [expected, expected]
    (tmp_path / "in").write_bytes(text.encode())
    p.file(tmp_path / "in", out=tmp_path / "out", **options)
    assert (tmp_path / "out").read_bytes() == expected.encode()


def test_every_flag_of_the_command_is_a_keyword():
    listed = re.findall(r"^ +(?:-\w, )?--([a-z-]+)", command("punctuate", "--help"), re.MULTILINE)
    of_the_constructor = {"ensemble", "best", "device", "precision", "threads"}
    of_the_program = {"help", "quiet", "flush-after"}
    of_file = {"out", "in-place", "skip-existing", "rejects"}
    listed = set(listed) - of_the_constructor - of_the_program - of_file
    assert {name.replace("_", "-") for name in virgule.FileOptions.__annotations__} == listed


@pytest.mark.parametrize("name", virgule.FileOptions.__annotations__)
def test_every_typed_keyword_is_read_and_its_type_is_checked(p, name):
    with pytest.raises(TypeError, match=f"^{name} must be"):
        p.file("in", out="out", **{name: object()})


def test_a_vocabulary_is_a_list_or_a_file(p, tmp_path):
    (tmp_path / "names.txt").write_text("AnnA\nRome Did\n")
    expected = p(BARE, vocabulary=tmp_path / "names.txt")
    assert "AnnA in Rome Did the" in expected
    assert p.batch([BARE], vocabulary={"AnnA", "Rome Did"}) == [expected]
    assert [word.text for word in p.words(BARE.split(), vocabulary=["AnnA"])][3] == "AnnA"


def test_words_have_their_sources_times_and_speakers(p):
    words = p.words(VOICES)
    assert (words[0].start, words[-1].end) == (0, 4)
    assert [word.speaker for word in words] == ["Ann"] * 4 + ["Bo"] * 3


@pytest.mark.parametrize(
    ("words", "expected"),
    [("did the un agree ", "Did the UN agree? "), ("well we met ", "Well, we met ")],
)
def test_a_flush_lets_the_waiting_words_out_and_forces_no_stop(p, words, expected):
    with p.stream(lookahead=8) as stream:
        assert stream.push(words) == ""
        assert stream.flush() == expected


def test_a_partial_is_provisional_and_leaves_no_trace(p):
    with p.stream(lookahead=8) as stream:
        assert stream.push("well we met ") == ""
        assert stream.partial("anna in") == "Well, we met Anna in"
        assert stream.partial() == "Well, we met "
        assert stream.push("anna in rome") == ""
    assert stream.rest == "Well, we met Anna in Rome."


def test_a_folder_gives_a_tree_and_sets_bad_rows_aside(p, tmp_path):
    (tmp_path / "in/a").mkdir(parents=True)
    (tmp_path / "in/a/rows.jsonl").write_text(f'{{"text": "{BARE}"}}\n{{"text"\n')
    with pytest.warns(virgule.VirguleWarning, match="1 bad row"):
        p.file(tmp_path / "in", tmp_path / "out", rejects=tmp_path / "bad", out_field="new")
    expected = f'{{"text": "{BARE}", "new": "{PUNCTUATED}"}}\n'
    assert (tmp_path / "out/a/rows.jsonl").read_text() == expected
    assert '"line":2' in (tmp_path / "bad").read_text()


def test_a_keyword_that_is_off_changes_nothing(p):
    assert p(BARE, marks=None, sentences=False, to=None, no_case=False) == PUNCTUATED


def test_a_batch_is_one_call_for_each_text_in_order(p):
    odd = ["", " \n", "[music]", SRT, " ".join([BARE] * 70), "well\n\nwe met"]
    texts = utterances(300) + odd + utterances(300)
    alone = {text: p(text) for text in set(texts)}
    assert p.batch(iter(texts)) == [alone[text] for text in texts]
    assert p.batch([]) == []


def test_lines_that_share_a_batch_keep_their_own_probabilities(p):
    texts = utterances(40)
    together = p.words("\n".join(texts), lines=True)
    alone = [word for text in texts for word in p.words(text)]
    assert [(w.text, w.confidence) for w in together] == [(w.text, w.confidence) for w in alone]


def test_a_file_is_written_in_place_or_as_json(p, ensemble, tmp_path):
    talk = tmp_path / "talk.srt"
    talk.write_bytes(SRT.encode())
    p.file(str(talk), tmp_path / "words.json", json=True)
    listed = command("punctuate", talk, "--json", "--ensemble", ensemble)
    assert (tmp_path / "words.json").read_text() == listed
    p.file(talk, in_place=True)
    assert talk.read_bytes().decode() == p(SRT) != SRT


def test_a_stream_lets_words_out_after_its_lookahead(p):
    with p.stream(lookahead=8) as stream:
        pushed = [stream.push(f"{word} ") for word in BARE.split()]
    assert not any(pushed[:8]) and all(pushed[9:])
    assert "".join(pushed) + stream.rest == p(BARE + " ", lookahead=8)


def test_a_finished_stream_takes_no_more(p):
    with p.stream() as stream:
        assert stream.push(BARE) + stream.finish() == PUNCTUATED
    with pytest.raises(virgule.InputError, match="has finished"):
        stream.push("more")
