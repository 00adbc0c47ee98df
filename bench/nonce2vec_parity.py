"""Runs nonce2vec 2.0.2 and wug on one space, and fails unless their ranks agree.

`exact` compares the sums, rank by rank. `spread` compares the methods that draw at
random, over several seeds. `time` is nonce2vec's side of peers.py.
docs/papers.md says how to set up nonce2vec's Python.
"""

from __future__ import annotations

import argparse
import json
import logging
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np
from gensim.models import KeyedVectors, Word2Vec
from nonce2vec import main as nonce2vec
from nonce2vec.models.informativeness import Informativeness
from nonce2vec.utils.files import DATASETS

STEPS = (
    "--replication --sample 10000 --alpha 1 --neg 3 --window 15 --epochs 1 "
    "--lambda 70 --sample-decay 1.9 --window-decay 5"
)
FLAGS = {
    "sum": "--sum-only",
    "sum-self": "--sum-only --sum-filter self --sum-threshold 22",
    "sum-cwi": "--sum-only --sum-filter cwi --sum-threshold 0",
    "n2v": f"--sum-filter random {STEPS}",
    "n2v-cwi-init": f"--sum-filter cwi --sum-threshold 0 {STEPS}",
    "n2v-cwi-alpha": "--sum-filter cwi --sum-threshold 0 --train-with cwi_alpha "
    "--alpha 1 --neg 3 --epochs 1 --beta 1000 --kappa 1",
}

# What the authors trained with, which nonce2vec's filters read from the model.
SAMPLE = 1e-3


class Pair:
    """The two programs, on the same tables and the first definitions whose word the space has."""

    def __init__(self, options: argparse.Namespace, folder: Path) -> None:
        self.options = options
        self.folder = folder
        tables = ["output", "output-vectors", "cbow-input", "cbow-output"]
        files = (f"--{name}={folder / name}" for name in [*tables, "counts"])
        self.run_wug("export", "--format=word2vec-binary", *files)
        lines = (folder / "counts").read_text(encoding="utf-8").splitlines()
        counts = {word: int(count) for word, count in map(str.split, lines)}
        for name, pair in ("skipgram", tables[:2]), ("cbow", tables[2:]):
            load = KeyedVectors.load_word2vec_format
            inputs, outputs = (load(str(folder / table), binary=True) for table in pair)
            model = Word2Vec(size=inputs.vector_size, min_count=min(counts.values()), sample=SAMPLE)
            model.build_vocab_from_freq(dict(counts))
            model.wv.vectors = inputs[model.wv.index2word]
            model.trainables.syn1neg = outputs[model.wv.index2word]
            model.save(str(folder / name))

        lines = options.definitions.read_text(encoding="utf-8").splitlines()
        lines = [line for line in lines if line.split("\t")[0] in counts][: options.items]
        self.words = [line.split("\t")[0] for line in lines]
        DATASETS["def"] = str(folder / "definitions.txt")
        Path(DATASETS["def"]).write_text("\n".join(lines) + "\n", encoding="utf-8")

    def run_wug(self, *arguments: str) -> Any:
        command = [self.options.wug, *arguments, f"--space={self.options.space}", "--json"]
        return json.loads(subprocess.check_output(command))

    def ours(self, method: str, seed: int = 0) -> list[int]:
        flags = f"--method={method}", f"--seed={seed}", "--untuned"
        score = self.run_wug("eval", "nonce", DATASETS["def"], *flags)
        return [item["rank"] for item in score["ranks"]]

    def theirs(self, method: str, seed: int = 0) -> list[int]:
        """Runs `n2v test`, changed only to take a seed and to hand over its ranks."""
        random = np.random.RandomState(seed)
        load, find_rank = nonce2vec._load_nonce2vec_model, nonce2vec._get_rank
        ranks = []

        def load_seeded(args: Any, info: Any, nonce: str) -> Any:
            model = load(args, info, nonce)
            model.random = info._model.random = random
            return model

        def record_rank(probe: str, neighbours: Any) -> int:
            ranks.append(int(find_rank(probe, neighbours)))
            return ranks[-1]

        models = [f"--model={self.folder}/skipgram", f"--info-model={self.folder}/cbow"]
        sys.argv = ["n2v", "test", "--on=def", "--reload", *models, *FLAGS[method].split()]
        with patch.multiple(nonce2vec, _load_nonce2vec_model=load_seeded, _get_rank=record_rank):
            nonce2vec.main()
        return ranks


def exact(pair: Pair) -> bool:
    agree = True
    for method in ("sum", "sum-self", "sum-cwi"):
        rows = list(zip(pair.words, pair.theirs(method), pair.ours(method)))
        different = [row for row in rows if row[1] != row[2]]
        print(f"{method}: {len(rows) - len(different)} of {len(pair.words)} ranks equal")
        for word, theirs, ours in different:
            print(f"  {word}: nonce2vec {theirs}, wug {ours}")
        # Rounding may swap the true vector with a neighbour that is all but as near.
        agree &= len(rows) == len(pair.words)
        agree &= all(abs(theirs - ours) <= 1 for _, theirs, ours in different)
    return agree


def spread(pair: Pair, seeds: int) -> bool:
    # Spares nonce2vec from computing the same entropies again for each seed.
    compute = Informativeness._get_context_entropy
    known: dict[Any, Any] = {}

    def entropy(self: Any, context: tuple[str, ...]) -> Any:
        if context not in known:
            known[context] = compute(self, context)
        return known[context]

    Informativeness._get_context_entropy = entropy
    measures: dict[str, Any] = {
        "median rank": statistics.median,
        "geometric mean rank": lambda ranks: np.exp(np.mean(np.log(ranks))),
        "MRR": lambda ranks: np.mean(1 / np.array(ranks)),
    }
    agree = True
    for method in ("n2v", "n2v-cwi-init"):
        runs = [[run(method, seed) for seed in range(seeds)] for run in (pair.theirs, pair.ours)]
        for name, measure in measures.items():
            scores = np.array([[measure(ranks) for ranks in side] for side in runs])
            means, deviations = scores.mean(axis=1), scores.std(axis=1, ddof=1)
            theirs, ours = map("{:.4g} ± {:.3g}".format, means, deviations)
            print(f"{method}, {name}: nonce2vec {theirs}, wug {ours}")
            agree &= bool(abs(means[0] - means[1]) <= np.hypot(*deviations))
    return agree


def time_each_word(pair: Pair) -> None:
    """For each line of standard input, times the learning of a word, but not loading or ranking."""
    load, rank = nonce2vec._load_nonce2vec_model, nonce2vec.Nonce2Vec.most_similar

    def wait_and_load(*arguments: Any) -> Any:
        sys.stdin.readline()
        model = load(*arguments)
        model.started = time.perf_counter()
        return model

    def stop_and_rank(model: Any, *arguments: Any, **keywords: Any) -> Any:
        seconds = time.perf_counter() - model.started
        neighbours = rank(model, *arguments, **keywords)
        print(json.dumps({"seconds": seconds}), flush=True)
        return neighbours

    nonce2vec._load_nonce2vec_model = wait_and_load
    nonce2vec.Nonce2Vec.most_similar = stop_and_rank
    pair.theirs("n2v-cwi-alpha")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("check", choices=["exact", "spread", "time"])
    parser.add_argument("space", type=Path, help="a space with all four tables in full")
    parser.add_argument("definitions", type=Path)
    parser.add_argument("--wug", default="wug", help="the command")
    parser.add_argument("--items", type=int, default=30)
    parser.add_argument("--seeds", type=int, default=10)
    args = parser.parse_args()
    logging.disable(logging.WARNING)
    with tempfile.TemporaryDirectory() as folder:
        pair = Pair(args, Path(folder))
        if args.check == "time":
            time_each_word(pair)
            return 0
        agree = exact(pair) if args.check == "exact" else spread(pair, args.seeds)
    print("They agree." if agree else "They differ.")
    return 0 if agree else 1


if __name__ == "__main__":
    sys.exit(main())
