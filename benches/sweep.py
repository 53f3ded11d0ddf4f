"""Times `virgule sweep` against NumPy on 8 simulated members and 10 million words.

    python benches/sweep.py prepare DIR --virgule target/release/virgule
    python benches/sweep.py time DIR --virgule target/release/virgule [--every 16]

Both do 255 subsets x 3 hyphen weights x 3 tie-breaks under the majority rule, with bootstrap
intervals over documents, and their macro F1 must agree. NumPy is spared some of the work: it gets
its labels already in memory, and does no paired tests and no other metric.
"""

import argparse
import itertools
import json
import os
import subprocess
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import save_file
from scipy.sparse import csr_array

Array: TypeAlias = NDArray[Any]
Subset = tuple[int, ...]

MEMBERS, DOCUMENTS, WORDS, RESAMPLES = 8, 1000, 10_000, 1000
SYMBOLS = "0,.?-:"
SHARES = np.array([0.9016, 0.0521, 0.0413, 0.0013, 0.0024, 0.0013])
RARITY = np.array([0, 1, 2, 4, 3, 5], np.uint8)
HYPHEN_WEIGHTS, TIE_BREAKS = (1, 2, 3), ("least-common", "most-common", "first-member")
MAJORITY_ONLY = [
    *("--set", "sweep.rules=['majority']", "--set", "sweep.member_weights={}"),
    *("--set", f"sweep.tie_breaks={list(TIE_BREAKS)}"),
]


def simulate(document: int) -> tuple[Array, Array]:
    """The gold, and probabilities from members whose errors are partly shared."""
    rng = np.random.default_rng(document)
    gold = rng.choice(6, WORDS, p=SHARES)
    heard = 2.6 * np.eye(6)[gold] + 0.8 * rng.standard_normal((WORDS, 6))
    heard = heard + 0.6 * rng.standard_normal((MEMBERS, WORDS, 6), np.float32)
    odds = SHARES * np.exp(2.6 * heard)
    return gold.astype(np.uint8), odds / odds.sum(axis=-1, keepdims=True)


def write_tsv(path: Path, labels: Array) -> None:
    rows = [list(f"word\t{int(s in '.?')}\t{s}\n".encode()) for s in SYMBOLS]
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(np.array(rows, np.uint8)[labels].tobytes())


def prepare(folder: Path, virgule: str) -> None:
    """Makes a real run of TSV members, then gives their stored predictions probabilities."""
    labels = np.empty((MEMBERS + 1, DOCUMENTS, WORDS), np.uint8)
    probabilities = np.empty((MEMBERS, DOCUMENTS, WORDS, 6), np.float16)
    for document in range(DOCUMENTS):
        labels[MEMBERS, document], odds = simulate(document)
        labels[:MEMBERS, document], probabilities[:, document] = odds.argmax(axis=-1), odds
        for name, rows in zip([*range(MEMBERS), "corpus"], labels[:, document], strict=True):
            write_tsv(folder / f"{name}/en/dev/{document}.tsv", rows)
    np.save(folder / "labels.npy", labels.reshape(MEMBERS + 1, -1))
    members = (f"[[member]]\nname = 'm{m}'\npredictions = '{m}'\n" for m in range(MEMBERS))
    (folder / "members.toml").write_text("".join(members))
    (folder / "bench.toml").write_text("ensemble = 'members.toml'\ncorpus.path = 'corpus'\n")
    subprocess.run([virgule, "run", folder / "bench.toml", "--out", folder / "run"], check=True)
    manifest = json.loads((folder / "run/manifest.json").read_text())
    for m, member in enumerate(manifest["ensembles"][0]["members"]):
        for document in range(DOCUMENTS):
            tensors = {"labels": labels[m, document], "probabilities": probabilities[m, document]}
            path = folder / "run" / member["predictions"][0] / f"{document}.tsv.safetensors"
            save_file(tensors, path, {"version": "1"})


def winners(ballots: Array) -> Iterator[Array]:
    """For each hyphen weight and tie-break, the winner of each column of `ballots`."""
    cast = np.stack([ballots == label for label in range(6)])
    votes = cast.sum(axis=1, dtype=np.uint8)
    earliness = np.arange(len(ballots) - 1, -1, -1, dtype=np.uint8)[:, None]
    ranks = [RARITY[:, None], 5 - RARITY[:, None], (cast * earliness).max(axis=1)]
    labels = np.arange(6, dtype=np.uint16)[:, None]
    for weight in HYPHEN_WEIGHTS:
        # Votes, rank and label share one number, as a maximum is far faster than an argmax.
        scores = votes * np.array([64, 64, 64, 64, 64 * weight, 64], np.uint16)[:, None] + labels
        for rank in ranks:
            yield (scores + 8 * rank).max(axis=0) & 7


def word_by_word(labels: Array) -> Callable[[Subset], Array]:
    """Votes on every word, a few documents at a time so that the arrays stay in cache."""
    chunk = 10 * WORDS
    offsets = 36 * (np.arange(chunk) // WORDS)

    def confusions(subset: Subset) -> Array:
        counts = []
        for start in range(0, labels.shape[1], chunk):
            part = labels[:, start : start + chunk]
            cells = offsets + 6 * part[MEMBERS]
            rows = winners(part[list(subset)])
            counts.append([np.bincount(cells + row, minlength=360) for row in rows])
        return np.swapaxes(counts, 0, 1).reshape(-1, DOCUMENTS, 6, 6)

    return confusions


def ballot_by_ballot(labels: Array) -> Callable[[Subset], Array]:
    """Virgule's own idea in NumPy and SciPy: each distinct ballot is decided once."""
    codes = np.ravel_multi_index(tuple(labels[:MEMBERS]), (6,) * MEMBERS)
    distinct, ids = np.unique(codes, return_inverse=True)
    ballots = np.array(np.unravel_index(distinct, (6,) * MEMBERS), np.uint8)
    rows = 6 * (np.arange(len(ids)) // WORDS) + labels[MEMBERS]
    words = csr_array((np.ones(len(ids), np.float32), (rows, ids)), (6 * DOCUMENTS, len(distinct)))

    def confusions(subset: Subset) -> Array:
        voted = np.stack(list(winners(ballots[list(subset)])), axis=1)
        counts = words @ np.eye(6, dtype=np.float32)[voted].reshape(len(distinct), -1)
        return np.moveaxis(counts.reshape(DOCUMENTS, 6, -1, 6), 2, 0)

    return confusions


def macro_f1(confusions: Array, draws: Array) -> tuple[Array, Array]:
    """Each row's macro F1, and its interval."""
    hits = np.diagonal(confusions, axis1=2, axis2=3)
    tallies = np.concatenate([2 * hits, confusions.sum(axis=2) + confusions.sum(axis=3)], axis=2)
    total, drawn = tallies.sum(axis=1, dtype=np.float64), draws @ tallies.astype(np.float32)
    values, resampled = ((t[..., :6] / t[..., 6:]).mean(axis=-1) for t in (total, drawn))
    return values, np.percentile(resampled, [2.5, 97.5], axis=1)


def time_virgule(title: str, command: list[Any]) -> tuple[float, list[dict[str, Any]]]:
    began = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        assert process.stdout
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, f"{command} failed"
    peak = usage.ru_maxrss * 1024
    seconds, rows = time.perf_counter() - began, json.loads(output)["rows"]
    verdict = "within" if seconds < 10 and peak < 2e9 else "PAST"
    print(
        f"Virgule, {title}: {len(rows)} rows in {seconds:.2f} s and {peak / 1e9:.2f} GB, "
        f"{verdict} the target of 10 s and 2 GB"
    )
    return seconds, rows


def measure(folder: Path, virgule: str, every: int) -> None:
    command = [virgule, "sweep", folder / "run", "--json"]
    time_virgule("the whole default sweep", command)
    ours, rows = time_virgule("the majority rule", command + MAJORITY_ONLY)
    expected = {
        (tuple(row["members"]), row["label_weights"].get("-", 1), row["tie_break"]): row["macro_f1"]
        for row in rows
    }
    labels = np.load(folder / "labels.npy")
    print(
        f"The members differ on {(labels[:MEMBERS] != labels[0]).any(axis=0).mean():.1%} of words"
    )
    draws = np.random.default_rng(1).multinomial(DOCUMENTS, [1 / DOCUMENTS] * DOCUMENTS, RESAMPLES)
    weights = draws.astype(np.float32)
    subsets = [s for n in range(MEMBERS) for s in itertools.combinations(range(MEMBERS), n + 1)]
    for method, timed in [
        (word_by_word, subsets[every // 2 :: every]),
        (ballot_by_ballot, subsets),
    ]:
        began = time.perf_counter()
        confusions = method(labels)
        ready = time.perf_counter()
        results = [macro_f1(confusions(subset), weights)[0] for subset in timed]
        seconds = ready - began + (time.perf_counter() - ready) * len(subsets) / len(timed)
        for subset, values in zip(timed, results, strict=True):
            settings = itertools.product(HYPHEN_WEIGHTS, TIE_BREAKS)
            names = tuple(f"m{member}" for member in subset)
            assert np.allclose(values, [expected[names, *s] for s in settings], rtol=0, atol=1e-9)
        print(
            f"NumPy, {method.__name__}: {seconds:.1f} s, from {len(timed)} of {len(subsets)} "
            f"subsets; {seconds / ours:.1f} times as long"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=["prepare", "time"])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--virgule", default="virgule")
    parser.add_argument("--every", type=int, default=1, help="time NumPy on every Nth subset")
    args = parser.parse_args()
    if args.action == "prepare":
        prepare(args.folder, args.virgule)
    else:
        measure(args.folder, args.virgule, args.every)


if __name__ == "__main__":
    main()
