#!/usr/bin/env python3
"""How good are the embeddings that `Lexicon.to_transformers` gives a masked language model?

Words that the model has are taken out of its vocabulary. wug learns each from all but the last of
its sentences, and the words are added again. On the last sentence, with no training, the model
then guesses the masked word, and guesses the other words with that word in view.

    pip install ./bindings/python torch transformers
    python bench/starting_embeddings.py $WUG_DATA/natural/natural-4.txt
"""

import argparse
import json
import random
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers
import wug

SLOT = "___"
MASKED_SHARE = 0.15
BATCH = 16


@dataclass
class Item:
    word: str
    lessons: list[str]
    test: str


@dataclass
class Start:
    """For each word, its embedding and its bias in the model's head."""

    rows: Any
    biases: Any


@dataclass
class Masked:
    """A sentence's tokens, and the places of those that are to be guessed."""

    tokens: list[int]
    places: list[int]


def read_items(path: Path, vocabulary: dict[str, int]) -> list[Item]:
    items = []
    for line in path.read_text("utf-8").splitlines():
        word, _, text = line.partition("\t")
        *lessons, test = text.split(" @@ ")
        if word in vocabulary and word.isalpha() and lessons and len(test.split()) > 1:
            items.append(Item(word, lessons, test))
    return items


def without(tokenizer: Any, words: list[str]) -> Any:
    """A tokenizer that splits `words` into pieces. Every other token keeps its number."""
    settings = json.loads(tokenizer.backend_tokenizer.to_str())
    vocabulary = settings["model"]["vocab"]
    for word in words:
        vocabulary[f"[hidden {word}]"] = vocabulary.pop(word)
    inner = type(tokenizer.backend_tokenizer).from_str(json.dumps(settings))
    return transformers.PreTrainedTokenizerFast(
        tokenizer_object=inner, **tokenizer.special_tokens_map
    )


def losses(model: Any, sentences: list[Masked], mask: int) -> Any:
    """Each sentence's mean cross-entropy at its masked places."""
    head = model.get_output_embeddings()
    found = np.zeros(len(sentences))
    order = sorted(range(len(sentences)), key=lambda index: len(sentences[index].tokens))
    for first in range(0, len(order), BATCH):
        batch = [sentences[index] for index in order[first : first + BATCH]]
        rows = [torch.tensor(sentence.tokens) for sentence in batch]
        tokens = torch.nn.utils.rnn.pad_sequence(rows, batch_first=True, padding_value=-1)
        chosen = torch.zeros_like(tokens, dtype=torch.bool)
        for row, sentence in enumerate(batch):
            chosen[row, sentence.places] = True

        # The head is the costliest layer, and only the masked places need it.
        with head.register_forward_pre_hook(lambda _, states, at=chosen: states[0][at]):
            logits = model(tokens.clamp(min=0).masked_fill(chosen, mask), tokens >= 0).logits
        each = torch.nn.functional.cross_entropy(logits, tokens[chosen], reduction="none")
        parts = each.split([len(sentence.places) for sentence in batch])
        found[order[first : first + BATCH]] = [part.mean().item() for part in parts]
    return found


def masked_tests(tokenizer: Any, items: list[Item]) -> tuple[list[Masked], list[Masked]]:
    """Each test sentence with its word masked, and with some of its other tokens masked."""
    draw = random.Random(0)
    own, others = [], []
    for item in items:
        tokens = tokenizer.encode(item.test.replace(SLOT, item.word))
        word = tokenizer.convert_tokens_to_ids(item.word)
        own.append(Masked(tokens, [at for at, token in enumerate(tokens) if token == word]))
        rest = [at for at in range(1, len(tokens) - 1) if tokens[at] != word]
        others.append(Masked(tokens, draw.sample(rest, max(1, round(MASKED_SHARE * len(rest))))))
    return own, others


def starts(tokenizer: Any, model: Any, items: list[Item], lexicon: wug.Lexicon) -> dict[str, Start]:
    """Adds the words to the tokenizer and the model, and gives each way to start their rows."""
    words = [item.word for item in items]
    pieces = [tokenizer.encode(word, add_special_tokens=False) for word in words]
    old = len(tokenizer)
    lexicon.to_transformers(tokenizer, model)
    added = tokenizer.convert_tokens_to_ids(words)
    assert min(added) >= old, "a word was not added"

    head = model.get_output_embeddings()

    def means(tokens: list[Any]) -> Start:
        tables = (head.weight, head.bias)
        return Start(*(torch.stack([table[one].mean(0) for one in tokens]) for table in tables))

    return {
        "the mean embedding": means([slice(old)]),
        "the mean of its pieces": means(pieces),
        "wug": means([[token] for token in added]),
    }


def summary(values: Any) -> str:
    return f"{values.mean():.3f} ± {values.std(ddof=1) / np.sqrt(len(values)):.3f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("items", type=Path, help="lines of: word, tab, sentences between ' @@ '")
    parser.add_argument("--model", default="distilbert/distilbert-base-uncased", help="a BERT")
    parser.add_argument("--space", type=Path, help="by default the built-in one")
    parser.add_argument("--words", type=int, default=200)
    options = parser.parse_args()
    torch.set_grad_enabled(False)

    whole = transformers.AutoTokenizer.from_pretrained(options.model)
    model = transformers.AutoModelForMaskedLM.from_pretrained(options.model).eval()
    items = read_items(options.items, whole.get_vocab())[: options.words]
    words = [item.word for item in items]
    lexicon = wug.Lexicon(wug.Space(options.space))
    for item in items:
        lexicon.space.learn(item.word, item.lessons, lexicon=lexicon)

    tokenizer = without(whole, words)
    ways = starts(tokenizer, model, items, lexicon)
    head = model.get_output_embeddings()
    hidden = whole.convert_tokens_to_ids(words)
    ways["its trained embedding"] = Start(head.weight[hidden], head.bias[hidden])
    head.bias[hidden] = -torch.inf

    added = tokenizer.convert_tokens_to_ids(words)
    tests = masked_tests(tokenizer, items)
    results = {}
    for name, start in ways.items():
        # The head's weights are the input embeddings too.
        head.weight[added] = start.rows
        head.bias[added] = start.biases
        results[name] = [losses(model, test, tokenizer.mask_token_id) for test in tests]

    is_new = np.array([word not in lexicon.space for word in words])
    print(f"{len(words)} words, of which the space lacks {is_new.sum()}. ± is a standard error.\n")
    print("| start | loss on the word | over wug | on those it lacks | on the others | over wug |")
    print("|---|--:|--:|--:|--:|--:|")
    ours = results["wug"]
    for name, (own, others) in results.items():
        cells = [f"{own.mean():.2f}", summary(own - ours[0]), f"{own[is_new].mean():.2f}"]
        cells += [f"{others.mean():.3f}", summary(others - ours[1])]
        print(f"| {name} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
