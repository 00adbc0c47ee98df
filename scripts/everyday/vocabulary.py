"""Ranks words by how much a device that listens to people needs them."""

import re
from collections import Counter, defaultdict

WORD = re.compile(r"[^\W_]+")

# A word with a capital is mostly someone's name.
CAPITAL_WEIGHT = 0.15
HEADWORD_WEIGHT = 2.0


def everyday_words(texts: list[tuple[list[str], float]], headwords: set[str]) -> list[str]:
    """The words of some texts, each with its weight: the most needed first."""
    needs: dict[str, float] = defaultdict(float)
    for lines, weight in texts:
        for written, count in Counter(WORD.findall("\n".join(lines))).items():
            needs[written.lower()] += weight * count * (1 if written.islower() else CAPITAL_WEIGHT)
    for word in headwords & needs.keys():
        needs[word] *= HEADWORD_WEIGHT
    words = [word for word in needs if word.isascii() and word.isalpha()]
    return sorted(words, key=lambda word: (-needs[word], word))
