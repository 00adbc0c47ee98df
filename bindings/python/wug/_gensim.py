"""Vectors from and to gensim 4."""

from __future__ import annotations

from typing import Any

import numpy as np

from ._arguments import Floats

ALWAYS_SAMPLED = 2**32 - 1


def counts_of(vectors: Any) -> list[int] | None:
    """The words' counts, unless gensim made them up by counting their positions down."""
    counts = vectors.expandos.get("count")
    if counts is None or len(counts) != len(vectors.index_to_key):
        return None
    # Words that were added to trained vectors have a count of zero.
    trained = np.trim_zeros(counts, "b").tolist()
    if min(trained, default=0) < 1 or trained == list(range(len(trained), 0, -1)):
        return None
    return [max(count, 1) for count in counts.tolist()]


def padded(table: Floats, rows: int) -> Floats:
    return np.pad(table, ((0, max(rows - len(table), 0)), (0, 0)))


def add_words(target: Any, words: list[str], rows: Floats) -> None:
    """Adds to KeyedVectors or to a model, and to all else that gensim keeps for each word."""
    vectors = getattr(target, "wv", target)
    known = len(vectors.index_to_key)
    vectors.add_vectors(words, rows, replace=True)
    vectors.norms = None
    # A zero count and sampling rate keep training away from words that have no output weights.
    vectors.allocate_vecattrs()
    if hasattr(vectors, "vectors_ngrams"):
        _keep_under_subwords(vectors, words, rows)

    if getattr(target, "negative", 0) and not target.hs and hasattr(target, "syn1neg"):
        target.syn1neg = padded(target.syn1neg, len(vectors.index_to_key))
        for word in vectors.index_to_key[known:]:
            vectors.set_vecattr(word, "count", 1)
            vectors.set_vecattr(word, "sample_int", np.uint32(ALWAYS_SAMPLED))
        target.make_cum_table()


def _keep_under_subwords(vectors: Any, words: list[str], rows: Floats) -> None:
    """fastText's vector of a word is remade at each load, as the mean of its parts' rows."""
    vectors.vectors_vocab = padded(vectors.vectors_vocab, len(vectors.index_to_key))
    vectors.recalc_char_ngram_buckets()
    for word, row in zip(words, rows):
        index = vectors.key_to_index[word]
        subwords = vectors.vectors_ngrams[vectors.buckets_word[index]]
        vectors.vectors_vocab[index] = row * (len(subwords) + 1) - subwords.sum(axis=0)
