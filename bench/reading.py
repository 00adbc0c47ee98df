"""Renames known words in a text, and scores what `wug read` makes of them.

`ranks` ranks their true vectors, `confidence` scores the confidence of their first guesses, and
`fit` prints the weights of that confidence.

    apt install linux-doc python3-doc
    python bench/reading.py ranks /usr/share/doc/python3/html/_sources
    python bench/reading.py fit /usr/share/doc/linux-doc/html/_sources/{admin-guide,filesystems} \\
        $WUG_DATA/everyday/fiction-0.txt.xz
"""

import argparse
import json
import lzma
import os
import random
import re
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np
from harness import Bench, build, line

COUNTS = (1, 4, 16, 64, 256)
WORDS_FOR_EACH_COUNT = 80
# The commonest words are function words, which nobody has to learn.
SKIPPED_ROWS = 300

# The words of a text. The network reads the first two, and seldom the last.
SIZES = (15_000, 60_000, 800_000)
# As for `wug learn`, a guess is right if it is the word or one of the two that are nearest to it.
SYNONYMS = 2
DEFAULT_FOR_SYNONYMS = 0.9

# It keeps scikit-learn and os.path whole.
WORD = re.compile(r"\w+(?:[-./=@:]+\w+)*")
ROLE = re.compile(r":[\w:]+:`[~!.]?([^`<]*)[^`]*`")
SENTENCE_END = re.compile(r"(?<=[a-z)][.?!]) (?=[A-Z])")


def prose(source: Path, most_words: int) -> list[str]:
    """The distinct sentences of a text file, or of a folder of Sphinx sources, without most code."""
    sentences: dict[str, None] = {}
    words = 0
    for path in sorted(source.rglob("*.rst.txt")) if source.is_dir() else [source]:
        content = lzma.decompress(path.read_bytes()) if path.suffix == ".xz" else path.read_bytes()
        for paragraph in re.split(r"\n\s*\n" if source.is_dir() else "\n", content.decode()):
            text = re.sub(r"[`*]", "", ROLE.sub(r"\1", " ".join(paragraph.split())))
            letters = len(re.findall(r"[A-Za-z ]", text))
            if text.startswith(("..", ">>>")) or letters < 0.88 * len(text) or text.count(" ") < 4:
                continue
            sentences.update(dict.fromkeys(SENTENCE_END.split(text)))
            words += text.count(" ") + 1
            if words >= most_words:
                return list(sentences)
    return list(sentences)


def hide(sentences: list[str], known: list[str], seed: int, lifelike: bool) -> tuple[str, Any]:
    """Chooses words that occur up to four times too often, and deletes their other occurrences.

    If `lifelike`, a quarter keep those instead, as a term and its synonym may share a text, and a
    quarter are spelled like some other word. It gives the text, and each new name's word and count.
    """
    chance = random.Random(seed)
    counts = Counter(WORD.findall("\n".join(sentences).lower()))
    eligible = [word for word in known[SKIPPED_ROWS:] if word.isalpha() and len(word) > 3]
    hidden = {}
    fates = {}
    for count in COUNTS:
        fitting = [word for word in eligible if count <= counts[word] < 4 * count]
        for word in chance.sample(fitting, min(WORDS_FOR_EACH_COUNT, len(fitting) // 3)):
            if lifelike and chance.random() < 0.25:
                name = chance.choice(eligible)[:-1] + "oq"
            else:
                name = "".join(map(chance.choice, ["bdfgklmnprtvz", "aiou"] * 4)) + "q"
            other = word if lifelike and chance.random() < 0.25 else ""
            hidden[name] = word, count
            fates[word] = [name] * count + [other] * (counts[word] - count)
            chance.shuffle(fates[word])

    def rename(found: re.Match[str]) -> str:
        fate = fates.get(found[0].lower())
        return fate.pop() if fate else found[0]

    return WORD.sub(rename, "\n".join(sentences)), hidden


def read(bench: Bench, text: str, alone: Iterable[str] = ()) -> list[Any]:
    """Reads `text` into a new lexicon, or only the words `alone`. It gives the command's trace."""
    source, lexicon, terms = (bench.folder / name for name in ("text", "lex", "terms"))
    source.write_text(text, encoding="utf-8")
    terms.write_text("\n".join(alone))
    lexicon.unlink(missing_ok=True)
    flags = ["--keep-sentences=0", "--max-words=0", f"--terms={terms}"] if alone else []
    said = bench.wug("read", source, "--lexicon", lexicon, *flags).said
    return [json.loads(traced) for traced in said.splitlines() if traced.startswith("[")]


def print_ranks(bench: Bench, source: Path) -> None:
    """For each count, the geometric mean and the median. A word without a vector ranks last."""
    space = bench.exported()
    text, hidden = hide(prose(source, SIZES[-1]), space.index_to_key, seed=1, lifelike=False)
    read(bench, text)
    learned = bench.exported("--lexicon", bench.folder / "lex")
    ranks: dict[int, list[int]] = {count: [] for count in COUNTS}
    for name, (word, count) in hidden.items():
        cosines = space.get_normed_vectors() @ (learned[name] if name in learned else 0 * space[0])
        ranks[count].append((cosines >= cosines[space.get_index(word)]).sum())
    print(f"{len(WORD.findall(text)):,} words")
    line("occurrences", "words", "geometric mean rank", "median")
    for count, own in ranks.items():
        line(count, len(own), f"{np.exp(np.log(own).mean()):,.0f}", f"{np.median(own):,.0f}")


def trials(bench: Bench, options: argparse.Namespace) -> Iterator[tuple[bool, float, Any]]:
    """For each hidden word whose guess was checked: if it is right, its confidence, its features."""
    os.environ["WUG_TRACE_CONFIDENCE"] = "1"
    space = bench.exported()
    for sentences in (prose(source, size) for source in options.sources for size in SIZES):
        for seed in range(2):
            text, hidden = hide(sentences, space.index_to_key, seed, options.work == "fit")
            trace = read(bench, text, hidden if options.alone else ())
            for name, guess, confidence, features in trace:
                if name in hidden:
                    word = hidden[name][0]
                    synonyms = dict(space.most_similar(word, topn=SYNONYMS))
                    yield guess in [word, *synonyms], confidence, features


def logistic_regression(features: Any, right: Any) -> list[float]:
    """By Newton's method, with a slight ridge."""
    weights = np.zeros(features.shape[1])
    for _ in range(25):
        chances = 1 / (1 + np.exp(-features @ weights))
        curvature = (features.T * chances * (1 - chances)) @ features + 0.05 * np.eye(len(weights))
        weights += np.linalg.solve(curvature, features.T @ (right - chances) - 0.05 * weights)
    return [round(float(weight), 2) for weight in weights]


def print_confidence(bench: Bench, options: argparse.Namespace) -> None:
    right, sure, features = map(np.array, zip(*trials(bench, options)))
    if options.work == "fit":
        print("ALONE" if options.alone else "TOGETHER", logistic_regression(features, right))
        if not options.alone:
            # The count alone is used in large lexicons, which the network does not read.
            unread = features[:, -2] == 0
            print("BY_COUNT", logistic_regression(features[unread, :2], right[unread]))
        return
    print(f"{len(right)} words, {right.mean():.2f} right")
    for name, score in ("confidence", sure), ("count", features[:, 1]):
        area = (np.sign(score[right, None] - score[~right]).mean() + 1) / 2
        print(f"area under the curve by {name}: {area:.3f}")
    for low, high in (0, 0.3), (0.3, 0.6), (0.6, DEFAULT_FOR_SYNONYMS), (DEFAULT_FOR_SYNONYMS, 1):
        some = (sure >= low) & (sure < high)
        mean = f", confidence {sure[some].mean():.2f}" if some.any() else ""
        print(f"from {low}: {right[some].sum()} of {some.sum()}{mean}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", choices=["ranks", "confidence", "fit"])
    parser.add_argument("sources", type=Path, nargs="+", help="text files, or Sphinx's sources")
    parser.add_argument("--alone", action="store_true", help="learn each word from its sentences")
    parser.add_argument("--wug", help="the command, by default a release build")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench({"wug": options.wug} if options.wug else build(), Path(folder), ExitStack())
        if options.work == "ranks":
            for source in options.sources:
                print_ranks(bench, source)
        else:
            print_confidence(bench, options)
