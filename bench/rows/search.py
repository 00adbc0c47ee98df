"""Dot products over a table, and the ten nearest words."""

import time
from functools import partial

import faiss
import numpy as np
import simsimd
from harness import Bench, Floats, Run, Work, compare, in_turns, random_table, timed
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits


def dots(bench: Bench) -> None:
    words = bench.table("output")[0]
    with bench.timer(1) as wug:
        for dimensions in (64, 200, 400):
            table = random_table(len(words), dimensions)
            space, exact = bench.imported("dots", words, table), table[:1000] @ table[0]
            space = space.rename(space.with_stem(f"dots-{dimensions}"))
            # Each with what a product of two of its values is worth.
            encoded: dict[str, tuple[NDArray[np.generic], float]] = {
                "f32": (table, 1.0),
                "f16": (table.astype(np.float16), 1.0),
                "i8": (np.round(table * 254).astype(np.int8), 254.0**-2),
            }
            for name, (rows, unit) in encoded.items():
                peer = partial(simsimd.cdist, rows[:1], rows, metric="dot", threads=1)
                ours, theirs = in_turns(
                    30, wug("dots", space=space, encoding=name), partial(timed, peer)
                )
                found = ours[0].result, unit * np.asarray(theirs[0].result)[0, :1000]
                errors = [np.linalg.norm(one - exact) / np.linalg.norm(exact) for one in found]
                work = f"dot products, {name}, {dimensions} dimensions"
                quality = f"error {errors[0]:.0e} against {errors[1]:.0e}"
                compare(work, ours, {"SimSIMD": theirs}, quality)


def numpy_nearest(units: Floats, queries: Floats) -> NDArray[np.intp]:
    found = []
    for first in range(0, len(queries), 250):
        cosines = queries[first : first + 250] @ units.T
        best = np.argpartition(cosines, -10)[:, -10:]
        order = np.argsort(-np.take_along_axis(cosines, best, 1))
        found.append(np.take_along_axis(best, order, 1))
    return np.concatenate(found)


def recall(ours: Run, exact: Run) -> str:
    pairs = zip(np.reshape(ours.result, (-1, 10)), exact.result)
    return f"recall {np.mean([len(set(a) & set(b)) for a, b in pairs]) / 10:.4f}"


def rested(work: Work) -> Run:
    """The peers' idle threads spin for a while, and would take a core from the next turn."""
    time.sleep(0.1)
    return work()


def nearest(bench: Bench) -> None:
    table = bench.table("output")[1]
    units = table / np.linalg.norm(table, axis=1, keepdims=True)
    flat = faiss.IndexFlatIP(units.shape[1])
    flat.add(units)
    for threads, count, rounds in [(1, 1, 20), (1, 1000, 5), (2, 1000, 5)]:
        queries = units[np.arange(count) * 100 % len(units)]
        with bench.timer(threads) as wug, threadpool_limits(threads):
            works: list[Work] = [
                wug("nearest", queries=count),
                partial(timed, partial(numpy_nearest, units, queries)),
                partial(timed, partial(flat.search, queries, 10)),
            ]
            ours, numpy, theirs = in_turns(rounds, *(partial(rested, w) for w in works))
        work = f"{count:,} {'queries' if count > 1 else 'query'}, {threads} thread{'s' * (threads > 1)}"
        peers = {"NumPy": numpy, "faiss": theirs}
        compare(f"top 10, {work}", ours, peers, recall(ours[0], numpy[0]))
