"""A run's tables, as pandas, polars and scikit-learn read them."""

import json
import subprocess

import pandas as pd
import polars as pl
import pytest
from helpers import COMMAND, FIXTURES, command
from sklearn.metrics import f1_score

import virgule

WORDS = ["=x", "007", "NA", "null", "-", "0", "'tis", "true", 'a"b', "1,5", "well", "the", "end"]
READERS = {
    "pandas": {"parquet": pd.read_parquet, "csv": pd.read_csv},
    "polars": {"parquet": pl.read_parquet, "csv": pl.read_csv},
}


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """Two seeds of a tiny member, beside files that write a dash which the gold does not label."""
    folder = tmp_path_factory.mktemp("tables")
    for name, marks in [
        ("corpus/en/train", "00,000.000?0."),
        ("corpus/en/dev", "00,000.0,0?0."),
        ("theirs/en/dev", "0-,00:.000.0."),
    ]:
        rows = [f"{word}\t{int(mark in '.?')}\t{mark}\n" for word, mark in zip(WORDS, marks)]
        (folder / name).mkdir(parents=True)
        for number in [1, 2]:
            (folder / name / f"{number}.tsv").write_text("".join(rows * 5 * number))
    (folder / "members.toml").write_text(
        f"[[member]]\nname = 'bert'\nbase = '{FIXTURES}/models/bert'\nwindow = {{ overlap = 8 }}\n"
        "[[member]]\nname = 'theirs'\npredictions = 'theirs'\n"
    )
    (folder / "tiny.toml").write_text(
        "ensemble = 'members.toml'\nseeds = [4, 2]\n"
        "[corpus]\npath = 'corpus'\nunlabelled_marks = ['-']\n"
        "[train]\nwords = 600\nlearning_rate = 1e-2\nlength = 32\n"
    )
    command("run", "tiny.toml", "--out", "run", folder=folder)
    return folder / "run"


@pytest.mark.parametrize("extension", ["parquet", "csv"])
@pytest.mark.parametrize("library", READERS)
def test_scikit_learn_gets_the_runs_f1_from_the_words(run, tmp_path, library, extension):
    path = tmp_path / f"words.{extension}"
    virgule.Run(run).write_words(path)
    table = READERS[library][extension](path)

    def column(name, seed):
        cells = [cell for cell, other in zip(table[name], table["seed"]) if other == seed]
        is_escaped = extension == "csv" and isinstance(cells[0], str)
        return [cell.removeprefix("'") for cell in cells] if is_escaped else cells

    scores = json.loads((run / "scores.json").read_text())["sets"]["en/dev"]
    for index, seed in enumerate([4, 2]):
        assert column("word", seed) == WORDS * 15
        assert set(column("unlabelled_marks", seed)) == {"-"}
        gold = column("gold", seed)
        for system, score in [("ensemble", scores["ensemble"]), *scores["members"].items()]:
            labels = column(f"{system}.label", seed)
            figures = {
                "macro_f1": f1_score(gold, labels, labels=sorted(set(gold)), average="macro"),
                "micro_f1_marks": f1_score(gold, labels, labels=list(",.?-:"), average="micro"),
                "sentence_end/f1": f1_score(
                    column("gold_end", seed), column(f"{system}.end", seed)
                ),
            }
            for key, figure in figures.items():
                assert figure == pytest.approx(score["over_seeds"]["values"][key][index], abs=1e-12)

    stored = virgule.Run(run).predictions("en/dev").columns("bert")
    assert column("bert.p(?)", 4) == pytest.approx(stored["p(?)"])


@pytest.mark.parametrize("arguments", [["run", "tiny.toml", "--out", "run"], ["sweep", "run"]])
def test_parquet_has_the_figures_of_the_csv(run, arguments):
    def printed(extension):
        whole = [*COMMAND, *arguments, "--format", extension]
        return subprocess.run(whole, cwd=run.parent, capture_output=True, check=True).stdout

    parquet = pl.read_parquet(printed("parquet"))
    assert "macro F1 seed 2" in parquet.columns
    assert parquet.equals(pl.read_csv(printed("csv"), schema=parquet.schema))
    if arguments[0] == "sweep":
        assert parquet.equals(pl.read_parquet(run / "sweep/table.parquet"))
