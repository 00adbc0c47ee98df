"""Times n2v-cwi-alpha with exact CWI beside the same CWI in NumPy, in turns, on one thread.

Usage: python bench/cwi.py SPACE [--rounds N]
"""

import argparse
import json
import os
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

# Read by the BLAS when NumPy loads it.
os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"] = "1"

import numpy as np
from numpy.typing import NDArray

ROOT = Path(__file__).resolve().parent.parent
SENTENCE = (
    "the ___ is a small hairy animal that sleeps behind old trees "
    "and eats fruit leaves or insects during the night"
)

Floats = NDArray[np.float32]


def numpy_cwi(context: Floats, outputs: Floats) -> Floats:
    """One matrix product for the context and each context without a word, then a softmax."""
    total, words = context.sum(axis=0), len(context)
    means = np.vstack([total / words, (total - context) / (words - 1)])
    logits = means @ outputs.T
    logits -= logits.max(axis=1, keepdims=True)
    odds = np.exp(logits)
    mass = odds.sum(axis=1)
    entropy = np.log(mass) - np.einsum("ij,ij->i", odds, logits) / mass
    cwi: Floats = (entropy[1:] - entropy[0]) / np.float32(np.log(len(outputs)))
    return cwi


def read_table(path: Path) -> tuple[dict[str, int], Floats]:
    """Reads word2vec's binary format."""
    data = path.read_bytes()
    at = data.index(b"\n") + 1
    count, dimensions = map(int, data[:at].split())
    rows, table = {}, np.empty((count, dimensions), np.float32)
    for row in range(count):
        end = data.index(b" ", at)
        rows[data[at:end].strip().decode()] = row
        table[row] = np.frombuffer(data, np.float32, dimensions, end + 1)
        at = end + 1 + 4 * dimensions
    return rows, table


def cbow_tables(space: Path) -> tuple[Floats, Floats]:
    """The sentence's CBOW input rows, and the whole CBOW output table."""
    with tempfile.TemporaryDirectory() as folder:
        meaning, inputs, outputs = (Path(folder, name) for name in ("meaning", "in", "out"))
        export = ["export", "--space", str(space), "--format", "word2vec-binary"]
        files = ["-o", str(meaning), "--cbow-input", str(inputs), "--cbow-output", str(outputs)]
        command = ["cargo", "run", "--quiet", "--release", "--", *export, *files]
        subprocess.run(command, cwd=ROOT, check=True, stdout=subprocess.DEVNULL)
        rows, table = read_table(inputs)
        context = table[[rows[word] for word in SENTENCE.split() if word in rows]]
        return context, read_table(outputs)[1]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("space", type=Path)
    parser.add_argument("--rounds", type=int, default=60)
    arguments = parser.parse_args()
    space = arguments.space.resolve()
    context, outputs = cbow_tables(space)

    command = ["cargo", "bench", "--quiet", "--bench", "learning", "--", str(space), SENTENCE]
    pipe = subprocess.PIPE
    ours, theirs, worst = [], [], 0.0
    with subprocess.Popen(command, cwd=ROOT, stdin=pipe, stdout=pipe, text=True) as wug:
        assert wug.stdin and wug.stdout
        for _ in range(arguments.rounds):
            print("n2v-cwi-alpha", file=wug.stdin, flush=True)
            answer = json.loads(wug.stdout.readline())
            ours.append(answer["seconds"])
            started = time.perf_counter()
            expected = numpy_cwi(context, outputs)
            theirs.append(time.perf_counter() - started)
            found = [word["cwi"] for word in answer["sentence"]["context"]]
            worst = max(worst, float(np.abs(expected - np.array(found)).max()))

    low, middle, high = statistics.quantiles((b / a for a, b in zip(ours, theirs, strict=True)))
    print(f"{len(context)} context words, output table {outputs.shape[0]} x {outputs.shape[1]}")
    print(f"wug, n2v-cwi-alpha from raw text: {1000 * statistics.median(ours):.2f} ms")
    print(f"NumPy {np.__version__}, CWI alone: {1000 * statistics.median(theirs):.2f} ms")
    print(f"wug is {middle:.2f} times as fast (quartiles {low:.2f} to {high:.2f})")
    print(f"largest difference in CWI: {worst:.1e}")


if __name__ == "__main__":
    main()
