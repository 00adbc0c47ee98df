"""New tokens for a Hugging Face tokenizer and model, started from what they may mean."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from ._results import Guess

Recipe = dict[int, float]
"""The weights of the old rows whose sum is a new one."""


def add_words(tokenizer: Any, model: Any, guesses: Mapping[str, Sequence[Guess]]) -> list[str]:
    """Adds each word that is not yet one token, and returns those."""
    from transformers import AddedToken

    if not tokenizer.is_fast:
        raise ValueError("only a fast tokenizer matches whole words: load it with use_fast=True")
    if len(tokenizer) > len(model.get_input_embeddings().weight):
        raise ValueError("the tokenizer has more tokens than the model: is it this model's?")

    # Before any word is added, since that changes how the others are split.
    recipes = {
        word: recipe
        for word, meanings in guesses.items()
        if len(_pieces(tokenizer, word)) != 1 and (recipe := _recipe(tokenizer, word, meanings))
    }
    first = len(tokenizer)
    # Without `single_word`, "zorp" would also be cut out of "zorpless".
    tokenizer.add_tokens(
        [AddedToken(word, single_word=True, lstrip=True, normalized=True) for word in recipes]
    )
    # Some models have spare rows, which must stay.
    if len(tokenizer) > len(model.get_input_embeddings().weight):
        model.resize_token_embeddings(len(tokenizer), mean_resizing=False)

    added = []
    tables = _tables(model)
    for word, recipe in recipes.items():
        [token] = tokenizer.encode(word, add_special_tokens=False)
        if token >= first:
            added.append(word)
            for table in tables:
                table[token] = table.new_tensor([*recipe.values()]) @ table[[*recipe]]
    return added


def _pieces(tokenizer: Any, word: str) -> list[int]:
    """The tokens of a word within a sentence, without those that say nothing of it."""
    tokens = tokenizer.encode(f" {word}", add_special_tokens=False)
    return [token for token in tokens if token != tokenizer.unk_token_id]


def _recipe(tokenizer: Any, word: str, guesses: Sequence[Guess]) -> Recipe:
    split = [(_pieces(tokenizer, guess.word), guess.probability) for guess in guesses]
    # The mean of several pieces is a poor stand-in for a word.
    whole = [(pieces, weight) for pieces, weight in split if len(pieces) == 1]
    meanings = [(pieces, weight) for pieces, weight in whole or split if pieces and weight > 0]

    recipe: Recipe = {}
    for pieces, weight in meanings or [(_pieces(tokenizer, word), 1.0)]:
        for piece in pieces:
            recipe[piece] = recipe.get(piece, 0.0) + weight / len(pieces)
    total = sum(recipe.values())
    return {piece: weight / total for piece, weight in recipe.items()}


def _tables(model: Any) -> list[Any]:
    """Each tensor with an entry for every token: embeddings, and any head's weights and bias."""
    head = model.get_output_embeddings()
    tensors = [model.get_input_embeddings().weight]
    tensors += [getattr(head, name, None) for name in ("weight", "bias")]
    return [tensor.data for tensor in tensors if tensor is not None]
