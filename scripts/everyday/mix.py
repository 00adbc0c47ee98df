"""Mixes the text that the shipped spaces are trained on.

Usage: python3 scripts/everyday/mix.py DATA BENCHMARK_WORDS FOLDER

Writes to FOLDER: vectors.txt for `wug train`, a file of each kind of text in parts/ for `wug fit`,
offensive.txt, and everyday-words.txt, the most needed first.
"""

import lzma
import math
import random
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path

import definitions
from definitions import Sense
from offensive import offensive_words

WORD = re.compile(r"[a-z]+")

# The share of the novels' sentences that the network reads: those most like today's speech.
FICTION_SHARE = 0.75
PLAIN_DEFINITIONS = 260_000

# What `wug train` is given as --min-count.
MIN_COUNT = 12

# A word with a capital is mostly someone's name.
CAPITAL_WEIGHT = 0.15
HEADWORD_WEIGHT = 2.0

# Tatoeba tells most of its sentences of a few people, whose names would then lead the guesses.
STOCK_MEN = "Tom Sami Yanni Fadil Dan Ziri Mennad".split()
STOCK_WOMEN = "Mary Layla Skura Linda Rima Dania".split()
MEN = """
Adam Andrew Ben Bob Chris Daniel David Eric George Harry Henry Jack James Joe John Kevin Luke
Michael Paul Peter Robert Sam Simon Steve Tom
""".split()
WOMEN = """
Alice Amy Anna Claire Emily Emma Helen Jane Julia Karen Kate Laura Lisa Lucy Maria Mary Rachel
Sarah Sophie Susan
""".split()


def read(path: Path) -> list[str]:
    with lzma.open(path, "rt", encoding="utf-8", newline="\n") as file:
        return [line.rstrip("\n") for line in file]


def word_counts(lines: Iterable[str]) -> Counter[str]:
    return Counter(WORD.findall("\n".join(lines).lower()))


def without_formulas(lines: list[str]) -> list[str]:
    """Keeps few lines of each opening, since assistants' dialogues repeat a handful of forms."""
    openings: Counter[tuple[str, ...]] = Counter()
    kept = []
    for line in dict.fromkeys(lines):
        opening = tuple(WORD.findall(line.lower())[:4])
        openings[opening] += 1
        if openings[opening] <= 20:
            kept.append(line)
    return kept


def most_like(lines: list[str], wanted: Counter[str], share: float) -> list[str]:
    """The lines whose words are likeliest under `wanted`, against their own source's."""
    own = word_counts(lines)
    balance = own.total() / wanted.total()
    gain = {word: math.log((wanted[word] + 1) * balance / (own[word] + 2)) for word in own}

    def score(line: str) -> float:
        words = WORD.findall(line.lower())
        return sum(map(gain.__getitem__, words)) / len(words) if 4 <= len(words) <= 40 else -99

    return sorted(lines, key=score, reverse=True)[: int(len(lines) * share)]


def everyday_words(texts: list[tuple[list[str], float]], headwords: set[str]) -> list[str]:
    """The words of some weighted texts, by how much a device that listens to people needs them."""
    needs: dict[str, float] = defaultdict(float)
    for lines, weight in texts:
        for written, count in Counter(re.findall(r"[^\W_]+", "\n".join(lines))).items():
            needs[written.lower()] += weight * count * (1 if written.islower() else CAPITAL_WEIGHT)
    for word in headwords & needs.keys():
        needs[word] *= HEADWORD_WEIGHT
    words = [word for word in needs if word.isascii() and word.isalpha()]
    return sorted(words, key=lambda word: (-needs[word], word))


def write(path: Path, lines: list[str], rng: random.Random) -> None:
    rng.shuffle(lines)
    path.write_text("\n".join(lines) + "\n", encoding="utf-8")


def main(data: Path, benchmark_words: Path, out: Path) -> None:
    rng = random.Random(1)
    everyday = data / "everyday"
    dictionary = [Sense(*line.split("\t")) for line in read(everyday / "definitions.tsv.xz")]
    offensive = offensive_words(dictionary)
    write(out / "offensive.txt", sorted(offensive), rng)
    barred = offensive | set(benchmark_words.read_text(errors="replace").lower().split())
    senses = [sense for sense in dictionary if sense.word.lower() not in barred]

    tatoeba = read(everyday / "tatoeba.txt.xz")
    modern = read(everyday / "modern.txt.xz")
    conversations = without_formulas(read(everyday / "conversations.txt.xz"))
    fiction = read(everyday / "fiction-0.txt.xz") + read(everyday / "fiction-1.txt.xz")
    wiki = [line for part in range(3) for line in read(data / f"wiki/part-0{part}.txt.xz")]
    pairs = [line.split("\t") for line in read(everyday / "written.tsv.xz")]
    written = [sentence for _, sentence in pairs]
    today = word_counts(tatoeba * 2 + modern + conversations + written * 2)

    glosses = [f"{sense.word}: {sense.gloss}" for sense in senses]
    spoken = tatoeba * 4 + modern * 2 + conversations * 2 + written * 8
    write(out / "vectors.txt", spoken + glosses * 2 + fiction + wiki, rng)

    stock = re.compile(rf"\b(?:({'|'.join(STOCK_MEN)})|{'|'.join(STOCK_WOMEN)})\b")
    varied = [stock.sub(lambda name: rng.choice(MEN if name[1] else WOMEN), one) for one in tatoeba]
    weighted = [(varied, 4.0), (modern, 1.0), (conversations, 0.5), (written, 24.0)]
    ranked = everyday_words(weighted, {headword.lower() for headword, _ in pairs})
    counts = word_counts(spoken)
    needed = [word for word in ranked if counts[word] >= MIN_COUNT and word not in offensive]
    (out / "everyday-words.txt").write_text("".join(f"{word}\n" for word in needed))

    common = {word: count for word, count in today.items() if count >= 5}
    defining = [
        *definitions.glossed(senses, rng),
        *definitions.uses(senses, {s.word for s in dictionary if s.part_of_speech == "verb"}, rng),
        *definitions.plain(senses, common, PLAIN_DEFINITIONS, rng),
    ]
    parts = {
        "tatoeba": varied,
        "modern": modern,
        "conversations": conversations,
        "written": written,
        "fiction": most_like(fiction, today, FICTION_SHARE),
        "defining": defining,
        "wiki": wiki,
    }
    (out / "parts").mkdir(exist_ok=True)
    for name, lines in parts.items():
        write(out / f"parts/{name}.txt", lines, rng)


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    main(*map(Path, sys.argv[1:]))
