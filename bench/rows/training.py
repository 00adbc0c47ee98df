"""Training on two threads, to the MEN that the faster peer reaches."""

from functools import partial

from harness import Bench, Run, compare, in_turns, peer_program

PEERS = ["gensim", "fastText"]

# Two runs of one trainer differ by about this much.
MEN_TOLERANCE = 0.005


def run(bench: Bench, peers: list[str], parts: int, epochs: int, rounds: int) -> None:
    corpus, count = bench.corpus(parts), 5 if parts == 1 else 20
    vectors, space = bench.folder / "trained.bin", bench.folder / "trained.wug"

    def theirs(peer: str, model: str) -> Run:
        seconds = peer_program("train", peer, corpus, model, epochs, count, vectors).result
        bench.wug("import", vectors, "-o", space)
        return Run(seconds, bench.men(space))

    def ours(model: str, epochs: int) -> Run:
        flags = f"--model={model}", f"--epochs={epochs}", f"--min-count={count}", "--threads=2"
        return Run(bench.wug("train", corpus, *flags, "-o", space).seconds, bench.men(space))

    for model in ("skip-gram", "cbow"):
        firsts = {peer: theirs(peer, model) for peer in peers}
        peer = min(peers, key=lambda peer: firsts[peer].seconds)
        for needed in range(epochs, 3 * epochs + 1):
            first = ours(model, needed)
            if first.result >= firsts[peer].result - MEN_TOLERANCE:
                break
        works = partial(theirs, peer, model), partial(ours, model, needed)
        others, runs = in_turns(rounds - 1, *works, warm_up=False) or [[], []]
        scores = (f"{name} {run.result:.3f} in {run.seconds:.0f} s" for name, run in firsts.items())
        quality = (
            f"MEN {first.result:.3f} after {needed} epochs; after {epochs}, {', '.join(scores)}"
        )
        work = f"{model} training, {parts}0M tokens, two threads"
        compare(work, [first, *runs], {peer: [firsts[peer], *others]}, quality)
