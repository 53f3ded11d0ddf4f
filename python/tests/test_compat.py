"""The interface of deepmultilingualpunctuation."""

import pickle

import pytest
from helpers import BARE, FIXTURES, PUNCTUATED

from virgule.compat import PunctuationModel


@pytest.fixture(scope="module")
def model(ensemble):
    return PunctuationModel(model=str(ensemble))


def test_marks_are_replaced_and_capitals_stay(model):
    assert model.restore_punctuation(BARE, chunk_size=100) == PUNCTUATED.lower()
    assert model.restore_punctuation(" " + PUNCTUATED.replace(" ", "!\n")) == PUNCTUATED
    assert model.restore_punctuation("") == ""


def test_a_list_is_refused_and_not_joined(model):
    with pytest.raises(TypeError, match="text must be a str, not list"):
        model.restore_punctuation(BARE.split())


def test_a_mark_beside_a_digit_stays_and_is_not_doubled(model):
    assert model.preprocess("Well: it's 3.5, or 4. No?") == [
        "Well",
        "it's",
        "3.5,",
        "or",
        "4.",
        "No",
    ]
    assert model.prediction_to_text([["or", "0", 1], ["4.", ".", 1], ["No", "?", 1]]) == "or 4. No?"


def test_a_prediction_is_a_list_of_word_label_and_score(model):
    prediction = model.predict(BARE.split())
    assert [row[:2] for row in prediction[:2]] == [["well", ","], ["we", "0"]]
    assert [row[0] for row in prediction] == BARE.split()
    assert all(0 < score <= 1 for _, _, score in prediction)


def test_a_transformers_classifier_is_a_model_too():
    model = PunctuationModel(str(FIXTURES / "classifiers" / "bf16-fullstop"))
    prediction = model.predict(BARE.split())
    assert [row[0] for row in prediction] == BARE.split()
    assert pickle.loads(pickle.dumps(model)).predict(BARE.split()) == prediction
