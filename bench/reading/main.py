"""Hides known words in technical text, and ranks their true vectors by what each system learns.

apt install python3-doc
python bench/reading/main.py /usr/share/doc/python3/html/_sources
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
from gensim.models import KeyedVectors
from hidden import COUNTS, WUG, Hidden, exported, hide, prose, run, tokens
from trained import Vectors, peers, unit


def typical_ranks(learned: Vectors, hidden: list[Hidden], space: KeyedVectors) -> list[list[float]]:
    """For each count, the geometric mean and the median. A word without a vector ranks last."""
    rows = unit(space.vectors)
    ranks: dict[int, list[int]] = {count: [] for count in COUNTS}
    for word in hidden:
        cosines = rows @ learned.get(word.alias, np.zeros_like(rows[0]))
        ranks[word.count].append(int((cosines >= cosines[space.key_to_index[word.word]]).sum()))
    return [[np.exp(np.log(own).mean()), float(np.median(own))] for own in ranks.values()]


def line(name: str, ranks: list[list[float]]) -> None:
    print("|", name, *(f"| {mean:,.0f} ({median:,.0f})" for mean, median in ranks), "|", flush=True)


def compare(options: argparse.Namespace, folder: Path) -> None:
    space = exported(options.wug, folder / "space.bin")
    sentences = prose(options.sources, options.words)
    sentences, hidden = hide(sentences, space.index_to_key, options.seed)
    (folder / "text").write_text("\n".join(sentences), encoding="utf-8")
    text = [tokens(sentence) for sentence in sentences]
    sizes = [sum(word.count == count for word in hidden) for count in COUNTS]
    print(f"{sum(map(len, text)):,} words; hidden at each count: {sizes}\n")
    print("| occurrences |", " | ".join(map(str, COUNTS)), "|\n|---|" + "--:|" * len(COUNTS))

    for flags in [], ["--thorough"]:
        lexicon = folder / f"{len(flags)}.lex"
        run(options.wug, "read", folder / "text", "--lexicon", lexicon, *flags)
        vectors = exported(options.wug, folder / "learned.bin", "--lexicon", lexicon)
        learned = {word.alias: vectors[word.alias] for word in hidden if word.alias in vectors}
        line(f"`{' '.join(['wug read', *flags])}`", typical_ranks(learned, hidden, space))
    for name, ways in [] if options.no_peers else peers(text, space):
        # A peer gets its best way of aligning at each count.
        scores = zip(*(typical_ranks(way, hidden, space) for way in ways))
        line(name, [min(at_count) for at_count in scores])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", type=Path, help="a folder of Sphinx's *.rst.txt files")
    parser.add_argument("--words", type=int, default=800_000, help="about how many to read")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--wug", type=Path, default=WUG)
    parser.add_argument("--no-peers", action="store_true")
    with tempfile.TemporaryDirectory() as scratch:
        compare(parser.parse_args(), Path(scratch))
