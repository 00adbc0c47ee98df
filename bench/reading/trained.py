"""fastText and gensim, trained or continued on a text, with their vectors in a space's coordinates."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import fasttext
import numpy as np
from gensim.models import KeyedVectors, Word2Vec
from numpy.typing import NDArray

EPOCHS = 10
# A word that is rarer in the text has too poor a vector to align by.
ANCHOR_COUNT = 10

Floats = NDArray[np.float32]
Vectors = dict[str, Floats]


def unit(rows: Floats) -> Floats:
    lengths: Floats = np.maximum(np.linalg.norm(rows, axis=-1, keepdims=True), 1e-9)
    return rows / lengths


def alignments(own: Vectors, anchors: list[str], space: KeyedVectors) -> Iterator[Vectors]:
    """By the best rotation, and by ridge regression."""
    sources = unit(np.array([own[word] for word in anchors]))
    targets = unit(space[anchors])
    centre = sources.mean(axis=0)
    sources -= centre
    products = sources.T @ (targets - targets.mean(axis=0))
    left, _, right = np.linalg.svd(products)
    ridge = np.linalg.solve(sources.T @ sources + np.eye(len(centre)), products)
    for matrix in (left @ right, ridge):
        yield {word: (unit(vector) - centre) @ matrix for word, vector in own.items()}


def word2vec(text: list[list[str]], dimensions: int) -> Word2Vec:
    model = Word2Vec(vector_size=dimensions, sg=1, min_count=1, sample=1e-4, workers=1, seed=1)
    model.build_vocab(text)
    return model


def peers(text: list[list[str]], space: KeyedVectors) -> Iterator[tuple[str, list[Vectors]]]:
    """Each peer's name, and its vectors under each way of bringing them into the space."""
    fresh = word2vec(text, space.vector_size)
    words = fresh.wv.index_to_key
    common = [word for word in words if fresh.wv.get_vecattr(word, "count") >= ANCHOR_COUNT]
    anchors = [word for word in common if word in space]

    def trained(model: Word2Vec) -> Vectors:
        model.train(text, total_examples=len(text), epochs=EPOCHS)
        return {word: model.wv[word] for word in words}

    yield "gensim, trained", list(alignments(trained(fresh), anchors, space))

    continued = word2vec(text, space.vector_size)
    continued.wv.vectors_lockf = np.ones(len(words), dtype=np.float32)
    for row, word in enumerate(words):
        if word in space:
            continued.wv.vectors[row] = space[word]
            continued.wv.vectors_lockf[row] = 0
    own = trained(continued)
    mean = space.vectors.mean(axis=0)
    yield "gensim, continued", [own, {word: vector - mean for word, vector in own.items()}]

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "text")
        path.write_text("".join(" ".join(line) + "\n" for line in text), encoding="utf-8")
        model = fasttext.train_unsupervised(
            str(path),
            dim=space.vector_size,
            epoch=EPOCHS,
            minCount=1,
            bucket=200_000,
            thread=1,
            verbose=0,
        )
    yield "fastText", list(alignments({word: model[word] for word in words}, anchors, space))
