"""From a sentence to its guesses, and from a request to its label, beside transformers."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np
from gensim.parsing.preprocessing import STOPWORDS
from harness import Bench, Floats, Run, Work, compare, in_turns, timed
from huggingface_hub import hf_hub_download
from onnx_peer import Transformer

DISTILBERT = "distilbert/distilbert-base-uncased"
MASKED_MODELS = {
    "RoBERTa": "FacebookAI/roberta-base",
    "ModernBERT": "answerdotai/ModernBERT-base",
}
MINILM = "sentence-transformers/all-MiniLM-L6-v2"

BATCH = 32

# Accuracy is over a whole file, and time over so many of its lines.
TIMED = 3 * BATCH


def read_rows(path: Path) -> list[list[str]]:
    return [text.split("\t") for text in path.read_text().splitlines()]


def sample(texts: Sequence[str]) -> list[str]:
    """Those of middling length, so that a batch needs little padding."""
    return sorted(texts, key=len)[(len(texts) - TIMED) // 2 :][:TIMED]


def for_each(work: Work) -> Run:
    run = work()
    return Run(run.seconds / TIMED, run.result)


class Guesser:
    """A masked model's five likeliest words, but for stop words and the sentence's own."""

    def __init__(self, name: str, folder: Path) -> None:
        self.model = Transformer(name, "int8", folder)
        tokenizer = self.model.tokenizer
        pieces = range(tokenizer.get_vocab_size())
        self.words = [tokenizer.decode([piece]).strip().lower() for piece in pieces]
        self.barred = np.array([word in STOPWORDS or not word.isalpha() for word in self.words])

    def guess(self, sentences: Sequence[str], batch: int) -> list[list[str]]:
        found = []
        for first in range(0, len(sentences), batch):
            texts = sentences[first : first + batch]
            for text, logits in zip(texts, self.model.run(texts)):
                logits[self.barred] = -np.inf
                logits[self.model.tokenizer.encode(text).ids] = -np.inf
                best = np.argpartition(logits, -5)[-5:]
                found.append([self.words[at] for at in best[np.argsort(-logits[best])]])
        return found


def share_right(answers: Sequence[str], found: list[list[str]], count: int = 1) -> str:
    """The share of sentences with an accepted answer among their first guesses."""
    pairs = zip(answers, found)
    return f"{np.mean([not set(one.split()).isdisjoint(own[:count]) for one, own in pairs]):.3f}"


def guesses(bench: Bench) -> None:
    _, answers, sentences = zip(*read_rows(bench.data / "cloze/people.tsv"))
    few = sample(sentences)
    peer = Guesser(DISTILBERT, bench.folder)
    with bench.timer(1) as wug:
        found = wug("guess", sentences=sentences)().result, peer.guess(sentences, 1)
        scores = [
            f"{share_right(answers, one)} and {share_right(answers, one, 5)}" for one in found
        ]
        works: list[Work] = [wug("guess", sentences=few)]
        works += [partial(timed, partial(peer.guess, few, batch)) for batch in (1, BATCH)]
        ours, alone, batched = in_turns(5, *(partial(for_each, work) for work in works))
    quality = "the very word first and in five: {}, against {}".format(*scores)
    compare("a sentence to its guesses", ours, {"DistilBERT, int8": alone}, quality)
    compare(f"the same, the peer in batches of {BATCH}", ours, {"DistilBERT, int8": batched}, "")


def masked_model(bench: Bench, name: str) -> None:
    """One mask a sentence, as `mlm-substitutes` has; then all that `wug` does with the model."""
    _, answers, sentences = zip(*read_rows(bench.data / "cloze/people.tsv"))
    few = sample(sentences)
    peer = Guesser(MASKED_MODELS[name], bench.folder)
    model = Path(hf_hub_download(MASKED_MODELS[name], "config.json")).parent
    accuracy = partial(share_right, answers)
    with bench.timer(1) as wug:
        own = accuracy(wug("guess", model=model, sentences=sentences)().result)
        works = [wug("guess", model=model, sentences=few)]
        for batch in (1, BATCH):
            works.append(wug("substitute", model=model, sentences=few, batch=batch))
            works.append(partial(timed, partial(peer.guess, few, batch)))
        guessing, *runs = in_turns(5, *(partial(for_each, work) for work in works))
    alone, batched = ({"ONNX Runtime, int8": theirs} for theirs in runs[1::2])
    compare(f"{name}, a sentence alone", runs[0], alone, "")
    compare(f"the same, in batches of {BATCH}", runs[2], batched, "")
    quality = f"right first: {own}, against {accuracy(peer.guess(sentences, 1))}"
    compare("the same, alone, with longer words and the network", guessing, alone, quality)


def masked_models(bench: Bench) -> None:
    for name in MASKED_MODELS:
        masked_model(bench, name)


class Matcher:
    """The label whose examples' mean is nearest to a request, by MiniLM's sentence vectors."""

    def __init__(self, precision: str, folder: Path, examples: list[list[str]]) -> None:
        self.model = Transformer(MINILM, precision, folder)
        self.labels = sorted({label for label, _ in examples})
        own = ([text for name, text in examples if name == label] for label in self.labels)
        sums = np.array([sum(map(self.vector, texts)) for texts in own])
        self.centres = sums / np.linalg.norm(sums, axis=1, keepdims=True)

    def vector(self, text: str) -> Floats:
        total: Floats = self.model.run([text])[0].sum(axis=0)
        return total / np.linalg.norm(total)

    def match(self, requests: Sequence[str]) -> list[str]:
        return [self.labels[np.argmax(self.centres @ self.vector(text))] for text in requests]


def matching(bench: Bench) -> None:
    examples = bench.data / "commands/intent-sentences.tsv"
    labels, requests = zip(*read_rows(bench.data / "commands/intents.tsv"))
    few = sample(requests)

    def accuracy(found: list[str]) -> str:
        return f"{np.mean(np.array(found) == labels):.3f}"

    with bench.timer(1) as wug:
        own = accuracy(wug("match", labels=examples, requests=requests)().result)
        for precision in ("f32", "int8"):
            peer = Matcher(precision, bench.folder, read_rows(examples))
            ours, theirs = in_turns(
                9,
                partial(for_each, wug("match", labels=examples, requests=few)),
                partial(for_each, partial(timed, partial(peer.match, few))),
            )
            quality = f"right label: {own}, against {accuracy(peer.match(requests))}"
            compare("`match`, 64 labels", ours, {f"MiniLM, {precision}": theirs}, quality)
