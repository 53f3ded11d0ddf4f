"""The result for each word."""

import json

import numpy as np
import pytest
from helpers import BARE, PUNCTUATED, SRT, command

import virgule


def test_listed_words_get_what_the_command_lists(p, ensemble):
    listed = json.loads(command("punctuate", "--json", "--ensemble", ensemble, text=BARE))["words"]
    words = p.words(BARE.split())
    assert " ".join(word.text for word in words) == PUNCTUATED
    for word, expected in zip(words, listed):
        assert word.confidence == pytest.approx(expected["confidence"], abs=1e-4)
        for field in ["word", "text", "mark", "ends_sentence", "votes"]:
            assert getattr(word, field) == expected[field]
    assert [word.case for word in words[6:9]] == ["capital", "lower", "upper"]


def test_timed_words_keep_their_times(p):
    timed = [(word, np.float32(i), i + 0.5) for i, word in enumerate(BARE.split())]
    words = p.words(timed)
    assert [(word.word, word.start, word.end) for word in words] == timed
    assert " ".join(word.text for word in words) == PUNCTUATED


def test_every_item_gets_one_result(p):
    items = ["[music]", " well", "we met", "", '"anna"', "in", "röme\\", "🙂", "did\n"]
    words = p.words(items, no_case=True, marks="")
    assert [word.word for word in words] == items
    assert [word.text for word in words] == [item.strip() for item in items]
    assert [bool(word.votes) for word in words] == [0, 1, 1, 0, 1, 1, 1, 0, 1]
    assert p.words([]) == []


@pytest.mark.parametrize("text", ["🙂 é «well» we met ánna in rome", SRT.replace("rome", "röme")])
def test_spans_are_indices_of_the_string(p, text):
    words = p.words(text, language="en")
    assert len(words) >= 7
    assert [text[slice(*word.span)] for word in words] == [word.word for word in words]


@pytest.mark.parametrize("item", [1, None, ("a", 0.0), ("a", "0", "1"), ("a", 0, None), b"a"])
def test_an_item_of_another_shape_is_named(p, item):
    with pytest.raises(TypeError, match="word 1 must be"):
        p.words(["well", item])


@pytest.mark.parametrize("times", [(2, 1), (0, float("nan")), (0, float("inf"))])
def test_times_must_be_a_span(p, times):
    with pytest.raises(virgule.InputError, match="word 0"):
        p.words([("well", *times)])


def test_removed_and_corrected_words_are_listed(p):
    text = "é um we we met zip recruiter"
    rewrites = p.rewrites(text, language="en", clean=True, vocabulary=["ZipRecruiter"])
    assert [(rewrite.kind, rewrite.before, rewrite.after) for rewrite in rewrites] == [
        ("filler", "um", ""),
        ("repeat", "we", ""),
        ("vocabulary", "zip recruiter", "ZipRecruiter"),
    ]
    assert [text[slice(*rewrite.span)] for rewrite in rewrites] == ["um", "we", "zip recruiter"]


def test_a_removed_item_is_left_empty(p):
    timed = [(word, i, i + 1) for i, word in enumerate("uh we met zip recruiter".split())]
    words = p.words(timed, language="en", marks="", clean=True, vocabulary=["ZipRecruiter"])
    assert [word.text for word in words] == ["", "We", "met", "ZipRecruiter", ""]
