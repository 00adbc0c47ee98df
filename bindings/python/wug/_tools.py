"""Vectors from and to gensim 4 and spaCy 3, and new tokens for a Hugging Face model."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ._results import Floats

ALWAYS_SAMPLED = 2**32 - 1


def gensim_counts(vectors: Any) -> list[int] | None:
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


def add_to_gensim(target: Any, words: list[str], rows: Floats) -> None:
    """Adds to KeyedVectors or to a model, and to all else that gensim keeps for each word."""
    vectors = getattr(target, "wv", target)
    known = len(vectors.index_to_key)
    vectors.add_vectors(words, rows, replace=True)
    vectors.norms = None
    # A zero count and sampling rate keep training away from words that have no output weights.
    vectors.allocate_vecattrs()
    if hasattr(vectors, "vectors_ngrams"):
        # fastText's vector of a word is remade at each load, as the mean of its parts' rows.
        vectors.vectors_vocab = padded(vectors.vectors_vocab, len(vectors.index_to_key))
        vectors.recalc_char_ngram_buckets()
        for index, row in zip(map(vectors.get_index, words), rows):
            subwords = vectors.vectors_ngrams[vectors.buckets_word[index]]
            vectors.vectors_vocab[index] = row * (len(subwords) + 1) - subwords.sum(axis=0)
    if getattr(target, "negative", 0) and not target.hs and hasattr(target, "syn1neg"):
        target.syn1neg = padded(target.syn1neg, len(vectors.index_to_key))
        for word in vectors.index_to_key[known:]:
            vectors.set_vecattr(word, "count", 1)
            vectors.set_vecattr(word, "sample_int", np.uint32(ALWAYS_SAMPLED))
        target.make_cum_table()


def spacy_vectors(source: Any) -> tuple[list[str], Floats]:
    """The words and vectors of a pipeline or a Vocab, with the likely common words first."""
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


def add_tokens(tokenizer: Any, model: Any, guesses: Mapping[str, Sequence[Any]]) -> list[str]:
    """Adds each word that is not yet one token, and returns those. Its guesses have weights."""
    from transformers import AddedToken

    if not tokenizer.is_fast:
        raise ValueError("only a fast tokenizer matches whole words: load it with use_fast=True")
    first, rows = len(tokenizer), len(model.get_input_embeddings().weight)
    if first > rows:
        raise ValueError("the tokenizer has more tokens than the model: is it this model's?")

    def pieces(word: str) -> list[int]:
        """The tokens of a word within a sentence, without those that say nothing of it."""
        tokens = tokenizer.encode(f" {word}", add_special_tokens=False)
        return [token for token in tokens if token != tokenizer.unk_token_id]

    def recipe(word: str) -> list[tuple[int, float]]:
        """The old rows whose weighted mean is the word's."""
        split = [(pieces(guess), weight) for guess, weight in guesses[word]]
        # The mean of several pieces is a poor stand-in for a word.
        split = [one for one in split if len(one[0]) == 1] or split
        split = [one for one in split if one[0] and one[1] > 0] or [(pieces(word), 1.0)]
        return [(token, weight / len(tokens)) for tokens, weight in split for token in tokens]

    # Before any word is added, since that changes how the others are split.
    recipes = {word: old for word in guesses if len(pieces(word)) != 1 and (old := recipe(word))}
    # Without `single_word`, "zorp" would also be cut out of "zorpless".
    new = [AddedToken(word, single_word=True, lstrip=True, normalized=True) for word in recipes]
    tokenizer.add_tokens(new)
    # Some models have spare rows, which must stay.
    if len(tokenizer) > rows:
        model.resize_token_embeddings(len(tokenizer), mean_resizing=False)

    head = model.get_output_embeddings()
    tensors = [getattr(head, name, None) for name in ("weight", "bias")]
    tables = [
        one.data for one in (model.get_input_embeddings().weight, *tensors) if one is not None
    ]
    added = []
    for word, old in recipes.items():
        [token] = tokenizer.encode(word, add_special_tokens=False)
        if token >= first:
            added.append(word)
            tokens, weights = zip(*old)
            for table in tables:
                table[token] = table.new_tensor(np.divide(weights, sum(weights))) @ table[[*tokens]]
    return added
