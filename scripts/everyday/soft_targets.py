"""Asks a masked model what else could stand in each sentence, as lines for `wug fit`.

Usage: python3 scripts/everyday/soft_targets.py WORDS < SENTENCES > LINES

The word taken out is a sentence's last that is in WORDS, which lists those that may be answers.
"""

import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import torch
from transformers import AutoModelForMaskedLM, AutoTokenizer

TEACHER = "FacebookAI/roberta-base"
WORD = re.compile(r"(?<= )[a-z]+(?![\w'’-])")
ANSWERS = 10

# The word that stood there, beside a weight of one for all of the teacher's.
TRUE_WEIGHT = 0.25

BATCH_PIECES = 1024


def questions(words: set[str]) -> Iterator[tuple[str, str]]:
    """Each sentence with a slot, and the word that stood there."""
    for line in sys.stdin:
        found = [match for match in WORD.finditer(line) if match[0] in words]
        if found and line.count(found[-1][0]) == 1:
            start, end = found[-1].span()
            yield f"{line[:start]}___{line[end:].rstrip()}", found[-1][0]


def answered(sentence: str, word: str, probabilities: torch.Tensor, answers: list[str]) -> str:
    """The word that stood there leads, since the teacher cannot name one of several pieces."""
    shares, places = probabilities.topk(ANSWERS)
    own_words = re.findall(r"\w+", sentence.lower())
    weights = defaultdict(float, {word: TRUE_WEIGHT})
    for share, place in zip(shares.tolist(), places.tolist(), strict=True):
        if share >= 0.002 and answers[place] not in own_words:
            weights[answers[place]] += share
    return sentence + "\t" + " ".join(f"{word} {weight:.3f}" for word, weight in weights.items())


def main(word_list: Path) -> None:
    torch.set_grad_enabled(False)
    words = set(word_list.read_text(encoding="utf-8").split())
    tokeniser = AutoTokenizer.from_pretrained(TEACHER)
    model = AutoModelForMaskedLM.from_pretrained(TEACHER, dtype=torch.bfloat16)
    vocabulary = tokeniser.get_vocab()
    # In this tokeniser, Ġ marks a piece that starts a word.
    answers = sorted(word for word in words if f"Ġ{word}" in vocabulary)
    columns = torch.tensor([vocabulary[f"Ġ{word}"] for word in answers])

    by_length = defaultdict(list)
    for sentence, word in questions(words):
        pieces = tokeniser.encode(sentence.replace("___", tokeniser.mask_token, 1))
        by_length[len(pieces)].append((sentence, word, pieces))
    for length, group in by_length.items():
        count = max(1, BATCH_PIECES // length)
        for batch in (group[start : start + count] for start in range(0, len(group), count)):
            pieces = torch.tensor([pieces for _, _, pieces in batch])
            states = model.base_model(pieces).last_hidden_state[pieces == tokeniser.mask_token_id]
            probabilities = model.lm_head(states)[:, columns].float().softmax(dim=1)
            for (sentence, word, _), own in zip(batch, probabilities):
                print(answered(sentence, word, own, answers))


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
