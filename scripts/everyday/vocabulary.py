"""Ranks words by how much a device that listens to people needs them."""

import re
from collections import Counter

from definitions import Sense

WORD = re.compile(r"[^\W_]+")

# A word with a capital is mostly someone's name, and one in the dictionary is mostly a thing.
CAPITAL_WEIGHT = 0.15
HEADWORD_WEIGHT = 2.0


def everyday_words(spoken: list[str], senses: list[Sense], min_count: int) -> list[str]:
    """The words that `spoken` holds at least `min_count` times, the most needed first."""
    counts: Counter[str] = Counter()
    needs: dict[str, float] = {}
    for written, count in Counter(WORD.findall("\n".join(spoken))).items():
        word = written.lower()
        counts[word] += count
        needs[word] = needs.get(word, 0) + count * (1 if written == word else CAPITAL_WEIGHT)
    for word in {sense.word for sense in senses} & needs.keys():
        needs[word] *= HEADWORD_WEIGHT
    words = [w for w in counts if counts[w] >= min_count and w.isascii() and w.isalpha()]
    return sorted(words, key=lambda word: (-needs[word], word))
