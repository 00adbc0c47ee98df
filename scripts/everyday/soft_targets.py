"""Asks a masked model what else could stand in each sentence, as lines for `wug fit`.

Usage: python3 scripts/everyday/soft_targets.py WORDS < SENTENCES > LINES

The word taken out is a sentence's last that is in WORDS, which lists those that may be answers.
"""

import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import torch
from transformers import AutoModelForMaskedLM, AutoTokenizer

TEACHER = "FacebookAI/roberta-base"
WORD = re.compile(r"(?<= )[a-z]+(?![\w'’-])")
ANSWERS = 10

# The word that stood there, beside a weight of one for all of the teacher's.
TRUE_WEIGHT = 0.25

BATCH_PIECES = 1024
CHUNK = 5000


@dataclass(frozen=True)
class Question:
    sentence: str
    word: str


def questions(words: set[str]) -> Iterator[Question]:
    for line in sys.stdin:
        found = [match for match in WORD.finditer(line) if match[0] in words]
        if found and line.count(found[-1][0]) == 1:
            start, end = found[-1].span()
            yield Question(f"{line[:start]}___{line[end:].rstrip()}", found[-1][0])


class Teacher:
    def __init__(self, words: set[str]) -> None:
        self.tokeniser = AutoTokenizer.from_pretrained(TEACHER)
        self.model = AutoModelForMaskedLM.from_pretrained(TEACHER, dtype=torch.bfloat16)
        pieces = self.tokeniser.get_vocab()
        # In this tokeniser, Ġ marks a piece that starts a word.
        self.words = sorted(word for word in words if f"Ġ{word}" in pieces)
        self.pieces = torch.tensor([pieces[f"Ġ{word}"] for word in self.words])

    def lines(self, asked: list[Question]) -> Iterator[str]:
        masked = [one.sentence.replace("___", self.tokeniser.mask_token, 1) for one in asked]
        by_length = defaultdict(list)
        for question, pieces in zip(asked, self.tokeniser(masked)["input_ids"], strict=True):
            by_length[len(pieces)].append((question, pieces))
        for length, group in by_length.items():
            count = max(1, BATCH_PIECES // length)
            for start in range(0, len(group), count):
                batch, pieces = zip(*group[start : start + count], strict=True)
                yield from map(self.line, batch, self.probabilities(torch.tensor(pieces)))

    def probabilities(self, pieces: torch.Tensor) -> torch.Tensor:
        with torch.inference_mode():
            states = self.model.base_model(pieces).last_hidden_state
            logits = self.model.lm_head(states[pieces == self.tokeniser.mask_token_id])
        return logits[:, self.pieces].float().softmax(dim=1)

    def line(self, question: Question, probabilities: torch.Tensor) -> str:
        """The word that stood there leads, since the teacher cannot name one of several pieces."""
        shares, places = probabilities.topk(ANSWERS)
        own_words = re.findall(r"\w+", question.sentence.lower())
        weights = {question.word: TRUE_WEIGHT}
        for share, place in zip(shares.tolist(), places.tolist(), strict=True):
            word = self.words[place]
            if share >= 0.002 and word not in own_words:
                weights[word] = weights.get(word, 0) + share
        answers = " ".join(f"{word} {weight:.3f}" for word, weight in weights.items())
        return f"{question.sentence}\t{answers}"


def main(word_list: Path) -> None:
    words = set(word_list.read_text(encoding="utf-8").split())
    teacher = Teacher(words)
    remaining = questions(words)
    while chunk := list(islice(remaining, CHUNK)):
        print(*teacher.lines(chunk), sep="\n", flush=True)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
