"""A run of two tiny members, which the package's own command trains once for all the tests."""

import pytest
from helpers import FIXTURES, PUNCTUATED, SENTENCES, command

import virgule


@pytest.fixture(scope="session")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("project")
    texts = {
        "train/1": "\n".join(SENTENCES[(i * i // 7 + i) % 4] for i in range(200)),
        "dev/1": PUNCTUATED,
        "dev/2": "Where is the station? They left, early so it rained.",
    }
    for name, text in texts.items():
        (folder / "text/en" / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / "text/en" / f"{name}.txt").write_text(text)
    (folder / "members.toml").write_text(
        f"[[member]]\nname = 'bert'\nbase = '{FIXTURES}/models/bert'\n"
        "window = { length = 48, overlap = 16 }\n"
        f"[[member]]\nname = 'roberta'\nbase = '{FIXTURES}/models/roberta'\n"
        "train = { casing = false }\n"
    )
    (folder / "tiny.toml").write_text(
        "ensemble = 'members.toml'\n[corpus]\npath = 'text'\n"
        "[train]\nwords = 40000\nlearning_rate = 1e-2\nlength = 64\n"
    )
    command("run", "tiny.toml", "--out", "run", folder=folder)
    return folder


@pytest.fixture(scope="session")
def ensemble(project):
    return project / "run" / "ensemble.toml"


@pytest.fixture(scope="session")
def p(ensemble):
    return virgule.Punctuator(ensemble)
