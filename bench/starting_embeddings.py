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
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers
import wug

MASKED_SHARE = 0.15


def read_sentences(path: Path, vocabulary: dict[str, int], count: int) -> dict[str, list[str]]:
    lines = (line.partition("\t") for line in path.read_text("utf-8").splitlines())
    items = [(word, text.split(" @@ ")) for word, _, text in lines if word in vocabulary]
    usable = [(word, own) for word, own in items if word.isalpha() and own[1:] and " " in own[-1]]
    return dict(usable[:count])


def without(tokenizer: Any, words: list[str]) -> Any:
    """A tokenizer that splits `words` into pieces. Every other token keeps its number."""
    settings = json.loads(tokenizer.backend_tokenizer.to_str())
    vocabulary = settings["model"]["vocab"]
    for word in words:
        vocabulary[f"[hidden {word}]"] = vocabulary.pop(word)
    inner = type(tokenizer.backend_tokenizer).from_str(json.dumps(settings))
    special = tokenizer.special_tokens_map
    return transformers.PreTrainedTokenizerFast(tokenizer_object=inner, **special)


def losses(tokenizer: Any, model: Any, sentences: dict[str, list[str]]) -> Any:
    """On each word's last sentence: the loss with the word masked, and with some other tokens masked."""

    def loss(tokens: Any, places: list[int]) -> float:
        masked = tokens.index_fill(0, torch.tensor(places), tokenizer.mask_token_id)
        # The head is the costliest layer, and only the masked places need it.
        with model.get_output_embeddings().register_forward_pre_hook(lambda _, x: x[0][0, places]):
            logits = model(masked[None]).logits
        return float(torch.nn.functional.cross_entropy(logits, tokens[places]))

    draw = random.Random(0)
    found = []
    for word, own in sentences.items():
        tokens = torch.tensor(tokenizer.encode(own[-1].replace("___", word)))
        number = tokenizer.convert_tokens_to_ids(word)
        slots = [at for at, token in enumerate(tokens) if token == number]
        rest = [at for at in range(1, len(tokens) - 1) if at not in slots]
        others = draw.sample(rest, max(1, round(MASKED_SHARE * len(rest))))
        found.append([loss(tokens, slots), loss(tokens, others)])
    return np.array(found).T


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
    sentences = read_sentences(options.items, whole.get_vocab(), options.words)
    words = list(sentences)
    lexicon = wug.Lexicon(wug.Space(options.space))
    for word in words:
        lexicon.space.learn(word, sentences[word][:-1], lexicon=lexicon)

    tokenizer = without(whole, words)
    pieces = [tokenizer.encode(word, add_special_tokens=False) for word in words]
    lexicon.to_transformers(tokenizer, model)
    hidden, added = (one.convert_tokens_to_ids(words) for one in (whole, tokenizer))
    assert min(added) >= len(whole), "a word was not added"
    # For each word, the tokens whose mean is its embedding and its bias.
    ways: dict[str, Any] = {
        "the mean embedding": [slice(len(whole))],
        "the mean of its pieces": pieces,
        "wug": [[token] for token in added],
        "its trained embedding": [[token] for token in hidden],
    }
    # The head's weights are the input embeddings too.
    head = model.get_output_embeddings()
    tables = {head.weight: head.weight.clone(), head.bias: head.bias.clone()}
    head.bias[hidden] = -torch.inf
    results = {}
    for name, sources in ways.items():
        for table, before in tables.items():
            table[added] = torch.stack([before[tokens].mean(0) for tokens in sources])
        results[name] = losses(tokenizer, model, sentences)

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
