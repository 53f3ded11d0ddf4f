"""`virgule convert --to onnx`, run in ONNX Runtime for every family and every kind of member."""

import json
import runpy

import numpy as np
import onnxruntime
import pytest
from helpers import FIXTURES, command

BASES = FIXTURES / "models"
MEMBERS = {family.name: (family.name, "train.adapter_rank = 2") for family in BASES.iterdir()} | {
    "derived": ("bert", "local_attention = 8\nembedding_size = 12\nsubtasks = 'both'"),
    "bottleneck": ("modernbert", "train = { bottleneck = 4, head = 'linear', label_on = 'first' }"),
    "crf": ("bert", "train = { crf = true, head = 'linear' }"),
    "recurrent": ("bert", "encoder = 'recurrent'\nembedding_size = 8\nlayers = 2"),
    "features": ("xlnet", "encoder = 'features'"),
}


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("convert")
    (folder / "text.txt").write_text("Ya es tarde, ¿verdad, Ana? El barco sale. " * 20, "utf-8")
    prepare = ["corpus", "prepare", "text.txt", "--language", "es", "--split", "train"]
    command(*prepare, "--out", "corpus", folder=folder)
    (folder / "ensemble.toml").write_text(
        "".join(
            f"[[member]]\nname = '{name}'\nbase = {json.dumps(str(BASES / base))}\n{keys}\n"
            for name, (base, keys) in MEMBERS.items()
        )
    )
    (folder / "experiment.toml").write_text(
        "ensemble = 'ensemble.toml'\ncorpus.path = 'corpus'\n"
        "train = { words = 200, length = 32, batch_size = 4, learning_rate = 0.01 }"
    )
    command("train", "experiment.toml", "--out", "run", folder=folder)
    return folder


@pytest.mark.parametrize("name", sorted(MEMBERS))
def test_the_graph_gives_virgules_logits_alone_and_in_a_padded_batch(project, name):
    command("convert", "run", "--member", name, "--to", "onnx", "--out", name, folder=project)
    # The script tokenizes its words, and compares each head's logits with Virgule's.
    names = runpy.run_path(str(project / name / "example.py"))
    assert {"logits", "mark_before_logits", "case_logits"} <= names["about"]["outputs"].keys()

    ids = names["example"]["input_ids"]
    assert names["encoding"].ids == ids
    short, padding = ids[:7] + ids[-2:], [0] * (len(ids) - 9)
    session = onnxruntime.InferenceSession(project / name / "model.onnx")
    alone = session.run(["logits"], {"input_ids": [short], "attention_mask": [[1] * 9]})[0]
    batch = {
        "input_ids": [ids, short + padding],
        "attention_mask": [[1] * len(ids), [1] * 9 + padding],
    }
    assert np.abs(session.run(["logits"], batch)[0][1, :8] - alone[0, :8]).max() < 1e-4
