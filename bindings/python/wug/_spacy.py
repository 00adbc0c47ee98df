"""Vectors from spaCy 3."""

from __future__ import annotations

from typing import Any

from ._arguments import Floats


def words_and_vectors(source: Any) -> tuple[list[str], Floats]:
    """Those of a pipeline or a Vocab, with the likely common words first."""
    vocab = getattr(source, "vocab", source)
    vectors = vocab.vectors
    if vectors.mode == "floret":
        raise ValueError("floret vectors have no list of words: import floret's .vec file")
    keys = [key for key in vectors.key2row if key in vocab.strings]
    if not vectors.size or not keys:
        raise ValueError("this pipeline has no word vectors: use one such as en_core_web_md")

    # Rows come by falling frequency. In a pruned table, rarer words share a commoner word's row.
    owners: dict[int, int] = {}
    for key in keys:
        owners.setdefault(vectors.key2row[key], key)
    sharers = [key for key in keys if owners[vectors.key2row[key]] != key]
    keys = [owners[row] for row in sorted(owners)] + sharers

    table = vectors.data[[vectors.key2row[key] for key in keys]]
    # A table on a GPU is CuPy's.
    return [vocab.strings[key] for key in keys], table.get() if hasattr(table, "get") else table
