"""Makes a training corpus and natural-sentence benchmarks from Wikipedia's articles.

The input is what `python -m gensim.scripts.segment_wiki` writes: one JSON article a line.
The output folder gets wiki/part-00.txt to part-09.txt, and natural/natural-1.txt and
natural-4.txt, whose sentences come from articles that the corpus does not hold.
"""

from __future__ import annotations

import argparse
import gzip
import heapq
import json
import random
import re
import sys
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

PARTS = 10
# Articles for the natural sentences, as a share of the corpus's tokens.
HELD_OUT = 0.2
CORPUS_SENTENCE_WORDS = range(5, 101)
NATURAL_SENTENCE_WORDS = range(10, 41)
# A mid-frequency word's occurrences in a million tokens.
MID_FREQUENCY = (1, 20)

SENTENCE_END = re.compile(r"\n|(?<=[.!?])\s+(?=[\"'“(]*[A-Z0-9])")
WORD = re.compile(r"[^\W_]+")


def sentences(line: str) -> list[str]:
    """An article's sentences, in lower case and split on all but letters and digits."""
    text = unicodedata.normalize("NFC", "\n".join(json.loads(line)["section_texts"]))
    split = (WORD.findall(sentence.lower()) for sentence in SENTENCE_END.split(text))
    return [" ".join(words) for words in split if len(words) in CORPUS_SENTENCE_WORDS]


def length(article: list[str]) -> int:
    return sum(sentence.count(" ") + 1 for sentence in article)


def lines(paths: list[Path]) -> Iterator[str]:
    for path in paths:
        opener = gzip.open if path.suffix == ".gz" else open
        with opener(path, "rt", encoding="utf-8-sig") as file:
            yield from filter(str.strip, file)


def sample(source: Iterable[str], tokens: int, rng: random.Random) -> list[list[str]]:
    """A shuffled sample of articles with about this many tokens. No more is ever held."""
    heap: list[tuple[float, list[str]]] = []
    held, bar = 0, 0.0
    for line in source:
        key = rng.random()
        if key > bar:
            article = sentences(line)
            heapq.heappush(heap, (key, article))
            held += length(article)
            while held > tokens:
                bar, dropped = heapq.heappop(heap)
                held -= length(dropped)
    return [article for _, article in sorted(heap)]


def draw_natural(
    counts: Counter[str], held_out: list[list[str]], words: int, rng: random.Random
) -> dict[str, list[str]]:
    """Mid-frequency words, each with a sentence from each of four articles."""
    low, high = (share * sum(counts.values()) / 1e6 for share in MID_FREQUENCY)
    found: dict[str, list[str]] = defaultdict(list)
    for article in held_out:
        seen = set()
        for sentence in rng.sample(article, len(article)):
            tokens = sentence.split()
            if len(tokens) not in NATURAL_SENTENCE_WORDS:
                continue
            for word in tokens:
                suits = len(word) > 3 and word.isalpha() and low <= counts[word] <= high
                if suits and word not in seen and len(found[word]) < 4:
                    seen.add(word)
                    slotted = ("___" if token == word else token for token in tokens)
                    found[word].append(" ".join(slotted))
    complete = [word for word, examples in found.items() if len(examples) == 4]
    return {word: found[word] for word in rng.sample(complete, min(words, len(complete)))}


def write(path: Path, rows: Iterable[str]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", encoding="utf-8") as file:
        file.writelines(f"{row}\n" for row in rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("articles", type=Path, nargs="+", help="JSON lines, plain or .gz")
    parser.add_argument("-o", "--output", type=Path, required=True, help="the data folder")
    parser.add_argument("--tokens", type=int, default=100_000_000)
    parser.add_argument("--words", type=int, default=1000, help="natural words to draw")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()

    rng = random.Random(args.seed)
    try:
        articles = sample(lines(args.articles), int(args.tokens * (1 + HELD_OUT)), rng)
    except OSError as fault:
        sys.exit(f"error: {fault}")
    except (ValueError, KeyError, TypeError) as fault:
        sys.exit(f"error: the input is not what segment_wiki writes: {fault!r}")
    kept = round(len(articles) / (1 + HELD_OUT))
    counts: Counter[str] = Counter()
    for part in range(PARTS):
        rows = [sentence for article in articles[part:kept:PARTS] for sentence in article]
        write(args.output / "wiki" / f"part-{part:02}.txt", rows)
        counts.update(word for sentence in rows for word in sentence.split())
    natural = draw_natural(counts, articles[kept:], args.words, rng)
    for count in (1, 4):
        items = (f"{word}\t{' @@ '.join(natural[word][:count])}" for word in natural)
        write(args.output / "natural" / f"natural-{count}.txt", items)
    print(f"{sum(counts.values())} tokens, and natural sentences for {len(natural)} words")


if __name__ == "__main__":
    main()
