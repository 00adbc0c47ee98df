"""Exact CWI, and the method that is built on it."""

import json
import statistics
import subprocess

import numpy as np
from harness import (
    ROOT,
    SENTENCE,
    Bench,
    Floats,
    Run,
    compare,
    duration,
    in_turns,
    line,
    median,
    timed,
)
from threadpoolctl import threadpool_limits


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


def cwis(run: Run) -> Floats:
    return np.array([word["cwi"] for word in run.result], np.float32)


def against_numpy(bench: Bench) -> None:
    (words, inputs), outputs = bench.table("cbow-input"), bench.table("cbow-output")[1]
    context = inputs[[words.index(word) for word in SENTENCE.split() if word != "___"]]
    lines = (bench.data / "nonce/n2v.definitional.dataset.train.txt").read_text().splitlines()
    definitions = [text.split("\t")[1] for text in lines if "\t" in text][:200]

    def theirs() -> Run:
        return timed(lambda: numpy_cwi(context, outputs))

    with bench.timer(1) as wug, threadpool_limits(1):

        def signs(space: object) -> Floats:
            runs = [wug("cwi", space=space, sentence=text)() for text in definitions]
            values: Floats = np.sign(np.concatenate([cwis(run) for run in runs]))
            return values

        works = wug("cwi", sentence=SENTENCE), wug("learn", sentence=SENTENCE)
        ours, learned, numpy, limit = in_turns(40, *works, theirs, wug("limits", words=20))
        worst = np.abs(cwis(ours[0]) - numpy[0].result).max()
        multiplying, reading = (
            duration(statistics.median(run.result[key] for run in limit))
            for key in ("multiplying", "reading")
        )
        share = f"{median(limit) / median(ours):.0%} of the limit"
        quality = f"within {worst:.0e}; {share} (multiply-adds {multiplying}, one read {reading})"
        compare("exact CWI, 20 words, f32, one thread", ours, {"NumPy": numpy}, quality)
        compare("all of `n2v-cwi-alpha`", learned, {"NumPy's CWI": numpy}, "")

        exact = signs(bench.space)
        for encoding in ("f16", "i8"):
            space = bench.folder / f"{encoding}.wug"
            shape = f"--encoding={encoding}", f"--dim={outputs.shape[1]}", "--methods=sum-cwi"
            bench.wug("prune", "--space", bench.space, "--budget=4GiB", *shape, "-o", space)
            ours, numpy = in_turns(40, wug("cwi", space=space, sentence=SENTENCE), theirs)
            quality = f"{np.mean(signs(space) == exact):.1%} of signs kept"
            compare(f"exact CWI from {encoding} tables", ours, {"NumPy": numpy}, quality)


def against_nonce2vec(bench: Bench, python: str | None) -> None:
    work, rounds = "`n2v-cwi-alpha`, one word, one thread", 5
    if python is None:
        line(work, "", "nonce2vec", "not run", "it needs `--nonce2vec`")
        return
    # nonce2vec remembers a context's entropy, so each round has the words in another order.
    words, definitions = SENTENCE.split(), bench.folder / "definitions.txt"
    sentences = [" ".join(words[turn:] + words[:turn]) for turn in range(rounds + 1)]
    definitions.write_text("".join(f"lemur\t{sentence}\n" for sentence in sentences))
    command = ["env", "OPENBLAS_NUM_THREADS=1", python, ROOT / "bench/nonce2vec_parity.py", "time"]
    command += [bench.space, definitions, f"--wug={bench.programs['wug']}"]
    pipe = subprocess.PIPE
    peer = subprocess.Popen(list(map(str, command)), stdin=pipe, stdout=pipe, text=True)
    with peer, bench.timer(1) as wug:

        def theirs() -> Run:
            assert peer.stdout
            print(file=peer.stdin, flush=True)
            return Run(json.loads(peer.stdout.readline()), None)

        peers, ours = in_turns(rounds, theirs, wug("learn", sentence=SENTENCE))
        peer.communicate()
    compare(work, ours, {"nonce2vec": peers}, "the tests hold the two to the same vectors")
