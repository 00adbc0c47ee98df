"""Runs wug and its peers in turns on the same data, and prints the tables of docs/figures.md."""

import argparse
import os
import tempfile
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path

from harness import Bench, line
from rows import answers, informativeness, loading, scale, search, threads, training
from threadpoolctl import threadpool_info

ROWS = [
    "guesses",
    "match",
    "mlm",
    "nonce2vec",
    "cwi",
    "dots",
    "nearest",
    "training",
    "import",
    "start",
    "read",
    "threads",
]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("space", type=Path, help="the desktop space")
    parser.add_argument("--data", type=Path, default=os.environ.get("WUG_DATA", "data"))
    parser.add_argument("--only", nargs="+", choices=[*ROWS, "scale"], default=ROWS)
    parser.add_argument("--nonce2vec", metavar="PYTHON", help="a Python that has nonce2vec 2.0.2")
    parser.add_argument("--parts", type=int, default=1, help="parts of the corpus to train on")
    parser.add_argument("--epochs", type=int, default=5, help="the peers' epochs")
    parser.add_argument("--trainers", nargs="+", choices=training.PEERS, default=training.PEERS)
    parser.add_argument("--rounds", type=int, default=2, help="rounds of training and importing")
    args = parser.parse_args()

    packages = ["numpy", "faiss-cpu", "simsimd", "gensim", "fasttext", "onnxruntime"]
    print(", ".join(f"{package} {version(package)}" for package in packages))
    kernels = {pool.get("architecture") for pool in threadpool_info() if pool["user_api"] == "blas"}
    print(f"BLAS kernels: {', '.join(sorted(map(str, kernels)))}\n")
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(args.space.resolve(), args.data, Path(folder))
        rows: dict[str, Callable[[], None]] = {
            "guesses": lambda: answers.guesses(bench),
            "match": lambda: answers.matching(bench),
            "mlm": lambda: answers.masked_models(bench),
            "nonce2vec": lambda: informativeness.against_nonce2vec(bench, args.nonce2vec),
            "cwi": lambda: informativeness.against_numpy(bench),
            "dots": lambda: search.dots(bench),
            "nearest": lambda: search.nearest(bench),
            "training": lambda: training.run(
                bench, args.trainers, args.parts, args.epochs, args.rounds
            ),
            "import": lambda: loading.importing(bench, args.rounds),
            "start": lambda: loading.starting(bench),
            "read": lambda: loading.reading(bench),
            "threads": lambda: threads.run(bench),
        }
        chosen = [run for name, run in rows.items() if name in args.only]
        if chosen:
            line("work", "wug", "peer", "ratio", "quality")
            line("---", "--:", "--:", "--:", "---")
        for run in chosen:
            run()
        if "scale" in args.only:
            scale.run(bench)


if __name__ == "__main__":
    main()
