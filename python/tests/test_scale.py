"""The two recipes for a corpus in docs/python.md. `make test-scale` runs these."""

import socket

import pytest
from helpers import utterances

pytestmark = pytest.mark.scale

TEXTS = utterances(400)


def test_datasets_maps_in_two_processes(p):
    import datasets

    expected = p.batch(TEXTS)
    corpus = datasets.Dataset.from_dict({"text": TEXTS})
    corpus = corpus.map(lambda rows: {"text": p.batch(rows["text"])}, batched=True, num_proc=2)
    assert list(corpus["text"]) == expected


def test_ray_data_maps_on_two_actors(p, monkeypatch):
    # Ray can probe for a cloud's metadata service, even with its usage statistics off.
    assert [name for _, name in socket.if_nameindex()] == ["lo"], "use tests/loopback.sh"
    monkeypatch.setenv("RAY_USAGE_STATS_ENABLED", "0")
    import ray

    class Punctuate:
        def __init__(self, punctuator):
            self.punctuator = punctuator

        def __call__(self, rows):
            return {**rows, "text": self.punctuator.batch(rows["text"])}

    ray.init(
        address="local",
        num_cpus=3,
        include_dashboard=False,
        _node_ip_address="127.0.0.1",
        object_store_memory=200 << 20,
    )
    try:
        corpus = ray.data.from_items([{"id": i, "text": text} for i, text in enumerate(TEXTS)])
        corpus = corpus.map_batches(
            Punctuate,
            fn_constructor_args=[p],
            batch_size=100,
            num_cpus=1,
            compute=ray.data.ActorPoolStrategy(size=2),
        )
        rows = sorted(corpus.take_all(), key=lambda row: row["id"])
    finally:
        ray.shutdown()
    assert [row["text"] for row in rows] == p.batch(TEXTS)
