"""Scores of labels, and a finished run's arrays."""

import json
import shutil

import numpy as np
import pytest
from helpers import BARE

import virgule


@pytest.fixture(scope="module")
def dev(project):
    return virgule.Run(project / "run").predictions("en/dev")


def test_scores_are_those_worked_out_by_hand():
    scores = virgule.score("0 , 0 . 0 ?".split(), np.array("0 0 0 . , .".split()))
    assert set(scores) == set(virgule.Score.__annotations__)
    assert scores["labels"]["."] == pytest.approx(
        {"precision": 1 / 2, "recall": 1, "f1": 2 / 3, "support": 1}
    )
    assert scores["macro_f1"] == pytest.approx((2 / 3 + 0 + 2 / 3 + 0) / 4)
    assert scores["sentence_end"]["f1"] == 1
    assert virgule.score(["0", "!"], ["0", "!"], marks=".!")["macro_f1"] == 1


@pytest.mark.parametrize(
    ("gold", "predicted", "message"),
    [
        (["."], [], "gold has 1 labels and predicted has 0"),
        ([], [], "no mark at all"),
        (["0"], ["."], "no mark at all"),
        ([".", "."], [".", "!"], r"predicted\[1\]: unknown label"),
    ],
)
def test_labels_that_cannot_be_scored_are_refused(gold, predicted, message):
    with pytest.raises(virgule.InputError, match=message):
        virgule.score(gold, predicted)


@pytest.mark.parametrize("system", ["bert", "roberta", "ensemble"])
def test_a_runs_table_has_the_labels_and_scores_that_it_wrote(project, dev, system):
    columns = dev.columns(system)
    files = sorted((project / "run/predictions" / system / "en/dev").iterdir())
    rows = [line.split("\t") for file in files for line in file.read_text().splitlines()]
    assert list(zip(columns["word"], columns["predicted"])) == [(row[0], row[2]) for row in rows]
    written = json.loads((project / "run/scores.json").read_text())["sets"]["en/dev"]
    expected = written["members"].get(system, written["ensemble"])
    assert virgule.score(columns["gold"], columns["predicted"])["labels"] == expected["labels"]


def test_numpy_views_the_arrays(p, dev):
    probabilities = np.asarray(dev.probabilities["ensemble"])
    labels = np.asarray(dev.labels["ensemble"])
    assert (probabilities.shape, probabilities.dtype, labels.dtype) == ((26, 6), "float32", "uint8")
    assert list(dev.documents.values()) == [range(16), range(16, 26)]
    confidences = [word.confidence for word in p.words(BARE)]
    assert probabilities[range(16), labels[:16]] == pytest.approx(confidences, abs=1e-3)
    assert dev.columns()["p(?)"] == probabilities[:, dev.marks.index("?")].tolist()


def test_a_run_says_what_it_has(project, dev, tmp_path):
    run = virgule.Run(project / "run", corpus=shutil.copytree(project / "text", tmp_path / "moved"))
    assert run.sets == ["en/dev"]
    assert run.predictions("en/dev").words == dev.words
    with pytest.raises(virgule.InputError, match="choose from: en/dev"):
        run.predictions("de/dev")
    with pytest.raises(virgule.InputError, match="bert, roberta, ensemble"):
        dev.columns("absent")
    with pytest.raises(virgule.InputError, match="not a finished run"):
        virgule.Run(tmp_path)
