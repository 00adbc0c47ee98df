"""Runs wug and its peers in turns on the same data, and prints the table of docs/figures.md."""

import argparse
import lzma
import os
import tempfile
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

import faiss
import fasttext
import numpy as np
import simsimd
from gensim.models import KeyedVectors, Word2Vec
from harness import ROOT, Bench, Run, Work, build, compare, line, median, timed
from huggingface_hub import hf_hub_download
from onnx_peer import Guesser, Matcher
from threadpoolctl import threadpool_info, threadpool_limits

# Twenty words of context.
SENTENCE = (
    "the ___ is a small hairy animal that sleeps behind old trees "
    "and eats fruit leaves or insects during the night"
)
BATCH = 32
# Accuracy is over a whole file, and time over so many of its lines.
TIMED = 3 * BATCH
# Works of a few milliseconds get so many times the rounds.
BRIEF = 8
# The peers' epochs, and the first learning rate of all. wug's default for skip-gram is half of it.
EPOCHS = 5
RATE = 0.05
# Two runs of one trainer differ by about this much.
MEN_TOLERANCE = 0.005


def middling(texts: tuple[str, ...]) -> list[str]:
    """Those of middling length, so that a batch needs little padding."""
    return sorted(texts, key=len)[max(0, len(texts) - TIMED) // 2 :][:TIMED]


def share_right(answers: tuple[str, ...], found: list[list[str]], count: int = 1) -> str:
    """The share of sentences with an accepted answer among their first guesses."""
    pairs = zip(answers, found)
    return f"{np.mean([not set(one.split()).isdisjoint(own[:count]) for one, own in pairs]):.3f}"


def field(run: Run, key: str) -> list[list[Any]]:
    return [[item[key] for item in items] for items in run.result]


def random_table(rows: int, dimensions: int) -> Any:
    return np.random.default_rng(0).random((rows, dimensions), np.float32) - np.float32(0.5)


def numpy_cwi(context: Any, outputs: Any) -> Any:
    """One matrix product for the context and each context without a word, then a softmax."""
    total = context.sum(axis=0)
    logits = np.vstack([total / len(context), (total - context) / (len(context) - 1)]) @ outputs.T
    logits -= logits.max(axis=1, keepdims=True)
    odds = np.exp(logits)
    mass = odds.sum(axis=1)
    entropy = np.log(mass) - np.einsum("ij,ij->i", odds, logits) / mass
    return (entropy[1:] - entropy[0]) / np.float32(np.log(len(outputs)))


def train_peer(model: str, corpus: Path) -> Any:
    """The peer that reaches the higher MEN. fastText has no subwords, which would be more work."""
    if model == "cbow":
        shape = {"vector_size": 200, "sample": 1e-4, "alpha": RATE, "epochs": EPOCHS}
        trained = Word2Vec(corpus_file=str(corpus), workers=2, **shape).wv
        return trained.index_to_key, trained.vectors
    shape = {"dim": 200, "t": 1e-4, "lr": RATE, "epoch": EPOCHS, "maxn": 0, "bucket": 0}
    trained = fasttext.train_unsupervised(str(corpus), thread=2, verbose=0, **shape)
    return trained.words, trained.get_input_matrix()


@dataclass
class Rows(Bench):
    """Each method without a leading underscore prints some rows."""

    options: argparse.Namespace

    def _turns(self, *works: Work, more: int = 1) -> list[list[Run]]:
        """Each work's runs, after one to warm up. Turns spread any change in the machine's speed."""
        turns = [[work() for work in works] for _ in range(more * self.options.rounds + 1)]
        return [list(runs) for runs in zip(*turns[1:])]

    def _columns(self, name: str) -> list[tuple[str, ...]]:
        lines = (self.options.data / name).read_text().splitlines()
        return list(zip(*(text.split("\t") for text in lines if "\t" in text and text[0] != "#")))

    def _imported(self, words: list[str], table: Any) -> Path:
        vectors = KeyedVectors(table.shape[1])
        vectors.add_vectors(words, table)
        vectors.save_word2vec_format(self.folder / "imported.bin", binary=True)
        self.wug("import", self.folder / "imported.bin", "-o", self.folder / "imported.wug")
        return self.folder / "imported.wug"

    def _quantised(self, encoding: str) -> Path:
        """The whole space, with every table in this encoding."""
        source: Path = self.options.space
        space = source if encoding == "f32" else self.folder / f"{encoding}.wug"
        if not space.exists():
            dimensions = self.wug("info", "--space", source).result["dimensions"]
            shape = f"--encoding={encoding}", f"--dim={dimensions}", "--methods=n2v-cwi-alpha"
            self.wug("prune", "--space", source, "--budget=4GiB", *shape, "-o", space)
        return space

    def _corpus(self) -> Path:
        """The corpus's first part as a plain file, which every trainer reads."""
        part = min((self.options.data / "wiki").iterdir())
        text = lzma.decompress(part.read_bytes()) if part.suffix == ".xz" else part.read_bytes()
        (self.folder / "corpus").write_bytes(text)
        return self.folder / "corpus"

    def guesses(self) -> None:
        _, answers, sentences = self._columns("cloze/people.tsv")
        peer = Guesser("distilbert/distilbert-base-uncased", self.folder)
        guess = partial(self.timer, "learn", name="wug", count=1)
        found = field(guess(texts=sentences)(), "word"), peer.guess(sentences, 1)
        own, its = (" and ".join(share_right(answers, one, n) for n in (1, 5)) for one in found)
        few = middling(sentences)
        peers = (timed(peer.guess, few, batch) for batch in (1, BATCH))
        ours, alone, batched = self._turns(guess(texts=few), *peers)
        quality = f"first and in five: {own} against {its}"
        compare(f"{TIMED} sentences to their guesses", ours, "DistilBERT, int8", alone, quality)
        compare(f"the same, the peer in batches of {BATCH}", ours, "", batched)

    def match(self) -> None:
        examples = "commands/intent-sentences.tsv"
        labels, requests = self._columns("commands/intents.tsv")
        match = partial(self.timer, "match", name=self.options.data / examples)
        own = np.mean(np.array(match(texts=requests)().result) == labels)
        few = middling(requests)
        for precision in ("f32", "int8"):
            peer = Matcher(precision, self.folder, self._columns(examples))
            ours, theirs = self._turns(match(texts=few), timed(peer.match, few))
            its = np.mean(np.array(peer.match(requests)) == labels)
            quality = f"right label {own:.3f} against {its:.3f}"
            compare(f"`match`, {TIMED} requests", ours, f"MiniLM, {precision}", theirs, quality)

    def mlm(self) -> None:
        """One mask a sentence, as `mlm-substitutes` has; then all that `wug` does with the model."""
        _, answers, sentences = self._columns("cloze/people.tsv")
        few = middling(sentences)
        for name in ("FacebookAI/roberta-base", "answerdotai/ModernBERT-base"):
            peer = Guesser(name, self.folder)
            model = Path(hf_hub_download(name, "config.json")).parent
            learn = partial(self.timer, "learn", model=model, name="wug", texts=few, count=1)
            works = [learn(name="mlm-substitutes", count=batch) for batch in (1, BATCH)]
            works += [timed(peer.guess, few, batch) for batch in (1, BATCH)]
            whole, alone, batched, its_alone, its_batched = self._turns(learn(), *works)
            compare(f"one pass of {name}", alone, "its int8 in ONNX Runtime", its_alone)
            compare(f"the same, in batches of {BATCH}", batched, "", its_batched)
            own = share_right(answers, field(learn(texts=sentences)(), "word"))
            quality = f"right first {own} against {share_right(answers, peer.guess(sentences, 1))}"
            compare("with longer words and the network", whole, "", its_alone, quality)
            self.servers.close()

    def nonce2vec(self) -> None:
        work = "`n2v-cwi-alpha`, one word"
        if not self.options.nonce2vec:
            return line(work, "nonce2vec", "not run", "it needs `--nonce2vec`", "")
        # nonce2vec remembers a context's entropy, so each round has the words in another order.
        turned = (np.roll(SENTENCE.split(), turn) for turn in range(self.options.rounds + 1))
        definitions = self.folder / "definitions.txt"
        definitions.write_text("".join(f"lemur\t{' '.join(words)}\n" for words in turned))
        script = ROOT / "bench/nonce2vec_parity.py", "time", self.options.space, definitions
        peer = self.serve(self.options.nonce2vec, *script, "--wug", self.programs["wug"])
        spaces = {encoding: self._quantised(encoding) for encoding in ("f32", "i8", "i4")}
        learn = partial(self.timer, "learn", name="n2v-cwi-alpha", texts=[SENTENCE], count=1)
        theirs, *ours = self._turns(peer, *(learn(space=space) for space in spaces.values()))
        test = self.options.data / "nonce/nonce.definitions.299.test"
        for (encoding, space), runs in zip(spaces.items(), ours):
            score = self.wug("eval", "nonce", test, "--space", space, "--method=n2v-cwi-alpha")
            quality = f"MRR {score.result['mrr']:.3f}"
            compare(f"{work}, {encoding}", runs, "nonce2vec", theirs, quality)

    def cwi(self) -> None:
        space = self.options.space
        inputs = self.exported("--space", space, table="--cbow-input")
        outputs = self.exported("--space", space, table="--cbow-output").vectors
        peer = timed(numpy_cwi, inputs[SENTENCE.replace("___", "").split()], outputs)
        limits = [self.timer(work, space=space, count=20) for work in ("multiply", "read")]
        definitions = self._columns("nonce/n2v.definitional.dataset.train.txt")[1][:200]
        signs = {}
        for encoding in ("f32", "f16", "i8", "i4"):
            cwi = partial(self.timer, "cwi", space=self._quantised(encoding))
            ours, theirs, *bounds = self._turns(cwi(texts=[SENTENCE]), peer, *limits, more=BRIEF)
            signs[encoding] = np.sign(np.concatenate(field(cwi(texts=definitions)(), "cwi")))
            quality = f"{np.mean(signs[encoding] == signs['f32']):.1%} of signs kept"
            if encoding == "f32":
                worst = np.abs(field(ours[0], "cwi")[0] - theirs[0].result).max()
                share = max(map(median, bounds)) / median(ours)
                quality = f"within {worst:.0e}; {share:.0%} of the limit"
            compare(f"exact CWI, 20 words, {encoding}", ours, "NumPy", theirs, quality)

    def dots(self) -> None:
        count = self.wug("info", "--space", self.options.space).result["words"]
        table = random_table(count, 200)
        space = self._imported([f"w{row}" for row in range(count)], table)
        exact = table[:1000] @ table[0]
        # Each with what a product of two of its values is worth.
        for encoding, rows, unit in [
            ("f32", table, 1.0),
            ("f16", table.astype(np.float16), 1.0),
            ("i8", np.round(table * 254).astype(np.int8), 254.0**-2),
        ]:
            peer = timed(simsimd.cdist, rows[:1], rows, metric="dot", threads=1)
            wug = self.timer("dots", space=space, name=encoding)
            ours, theirs = self._turns(wug, peer, more=BRIEF)
            found = ours[0].result, unit * np.asarray(theirs[0].result)[0, :1000]
            own, its = (np.linalg.norm(one - exact) / np.linalg.norm(exact) for one in found)
            quality = f"error {own:.0e} against {its:.0e}"
            compare(f"dot products, 200 dimensions, {encoding}", ours, "SimSIMD", theirs, quality)

    def nearest(self) -> None:
        vectors = self.exported("--space", self.options.space)
        units = vectors.get_normed_vectors()
        flat = faiss.IndexFlatIP(vectors.vector_size)
        flat.add(units)
        for count in (1, 1000):
            peer = timed(flat.search, units[np.arange(count) * 100 % len(units)], 10)
            wug = self.timer("nearest", space=self.options.space, count=count)
            ours, theirs = self._turns(wug, peer, more=BRIEF if count == 1 else 1)
            pairs = zip(field(ours[0], "word"), theirs[0].result[1])
            recall = np.mean([vectors.get_index(one) in its for own, its in pairs for one in own])
            compare(f"top 10 of {count:,}", ours, "faiss", theirs, f"recall {recall:.4f}")

    def training(self) -> None:
        """wug takes as many epochs as it needs to reach the peer's MEN."""
        corpus = self._corpus()
        space = self.folder / "trained.wug"
        men = "eval", "men", self.options.data / "men/MEN_dataset_natural_form_full", "--space"
        for model, peer in [("skip-gram", "fastText"), ("cbow", "gensim")]:
            theirs = timed(train_peer, model, corpus)()
            goal = self.wug(*men, self._imported(*theirs.result)).result["spearman"]
            flags = f"--model={model}", f"--alpha={RATE}", "--min-count=5", "--threads=2"
            for epochs in range(EPOCHS, 3 * EPOCHS + 1):
                ours = self.wug("train", corpus, *flags, f"--epochs={epochs}", "-o", space)
                if (own := self.wug(*men, space).result["spearman"]) >= goal - MEN_TOLERANCE:
                    break
            quality = f"MEN {own:.3f} in {epochs} epochs against {goal:.3f} in {EPOCHS}"
            compare(f"{model} training, two threads", [ours], peer, [theirs], quality)

    def importing(self, words: int = 400_000) -> None:
        text = self.folder / "vectors.txt"
        rows = [" ".join(f"{value:.5f}" for value in row) for row in random_table(4000, 300)]
        with text.open("w") as file:
            print(words, 300, file=file)
            file.writelines(f"w{word} {rows[word % len(rows)]}\n" for word in range(words))
        ours = self.wug("import", text, "-o", self.folder / "vectors.wug")
        theirs = timed(KeyedVectors.load_word2vec_format, text)()
        last = self.wug("near", f"w{words - 1}", "--space", self.folder / "vectors.wug").result
        same = np.array_equal(np.float32(last["vector"]), theirs.result.vectors[-1])
        quality = f"{'the same' if same else 'DIFFERENT'} values"
        compare(f"importing {words:,} × 300 as text", [ours], "gensim", [theirs], quality)

    def read(self) -> None:
        run = self.wug("read", self._corpus(), "--lexicon", self.folder / "read.lex", "--threads=2")
        speed = f"{run.result['tokens'] / run.seconds / 1e6:.2f}M words a second"
        line("`wug read`, two threads", "", "", f"{speed}, in {run.peak_mib:.0f} MiB", "")


def main() -> None:
    names = [name for name in vars(Rows) if not name.startswith("_")]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("space", type=Path, help="the desktop space")
    parser.add_argument("--data", type=Path, default=os.environ.get("WUG_DATA", "data"))
    parser.add_argument("--only", nargs="+", choices=names, default=names)
    parser.add_argument("--nonce2vec", metavar="PYTHON", help="a Python that has nonce2vec 2.0.2")
    parser.add_argument("--rounds", type=int, default=5, help="of all but the last three rows")
    options = parser.parse_args()

    packages = ["numpy", "faiss-cpu", "simsimd", "gensim", "fasttext", "onnxruntime"]
    print(", ".join(f"{package} {version(package)}" for package in packages))
    kernels = {pool.get("architecture") for pool in threadpool_info() if pool["user_api"] == "blas"}
    print(f"BLAS kernels: {', '.join(sorted(map(str, kernels)))}\n")
    with tempfile.TemporaryDirectory() as folder, threadpool_limits(1):
        rows = Rows(build(), Path(folder), ExitStack(), options)
        line("work", "peer", "times faster", "quality, wug against the peer", "time")
        line("---", "---", "--:", "---", "---")
        for name in dict.fromkeys(options.only):
            with rows.servers:
                getattr(rows, name)()


if __name__ == "__main__":
    main()
