"""Hides known words in some texts, and scores the confidence that `wug read` gives them, or fits it.

apt install linux-doc python3-doc
python bench/reading/confidence.py /usr/share/doc/python3/html/_sources
python bench/reading/confidence.py --fit /usr/share/doc/linux-doc/html/_sources/{admin-guide,filesystems} \
    $WUG_DATA/everyday/fiction-0.txt.xz
"""

import argparse
import json
import os
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from hidden import WUG, exported, hide, prose, run

# The network reads the first two, and seldom the last.
SIZES = (15_000, 60_000, 800_000)
# As for `wug learn`, a guess is right if it is the word or one of the two that are nearest to it.
SYNONYMS = 2
DEFAULT_FOR_SYNONYMS = 0.9


def trials(options: argparse.Namespace, folder: Path) -> Iterator[tuple[bool, float, list[float]]]:
    """For each hidden word whose guess was checked: if it is right, its confidence, its features."""
    os.environ["WUG_TRACE_CONFIDENCE"] = "1"
    space = exported(options.wug, folder / "space.bin")
    for sentences in (prose(source, size) for source in options.sources for size in SIZES):
        for seed in range(options.seeds):
            text, hidden = hide(sentences, space.index_to_key, seed, lifelike=options.fit)
            (folder / "text").write_text("\n".join(text), encoding="utf-8")
            (folder / "lex").unlink(missing_ok=True)
            trace = run(options.wug, "read", folder / "text", "--lexicon", folder / "lex")
            truths = {word.alias: word.word for word in hidden}
            for word, guess, confidence, features in map(json.loads, trace.splitlines()):
                if word in truths:
                    right = dict(space.most_similar(truths[word], topn=SYNONYMS))
                    yield guess in [truths[word], *right], confidence, features


def logistic_regression(rows: list[list[float]], right: list[bool]) -> list[float]:
    """By Newton's method, with a slight ridge."""
    features = np.array(rows)
    weights = np.zeros(features.shape[1])
    for _ in range(25):
        chances = 1 / (1 + np.exp(-features @ weights))
        curvature = (features.T * chances * (1 - chances)) @ features + 0.05 * np.eye(len(weights))
        weights += np.linalg.solve(curvature, features.T @ (right - chances) - 0.05 * weights)
    return [round(float(weight), 2) for weight in weights]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", type=Path, nargs="+", help="text files, or Sphinx's sources")
    parser.add_argument("--fit", action="store_true", help="print the weights for confidence.rs")
    parser.add_argument("--seeds", type=int, default=2)
    parser.add_argument("--wug", type=Path, default=WUG)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        right, confidences, rows = map(list, zip(*trials(options, Path(folder))))
    if options.fit:
        # The count alone is used in large lexicons, which the network does not read.
        unread = [index for index, row in enumerate(rows) if not row[-2]]
        counts = [rows[index][:2] for index in unread]
        print("BY_COUNT", logistic_regression(counts, [right[index] for index in unread]))
        print("WEIGHTS", logistic_regression(rows, right))
        return

    good, sure = np.array(right), np.array(confidences)
    area = (np.sign(sure[good, None] - sure[~good]).mean() + 1) / 2
    print(f"{len(good)} words, {good.mean():.2f} right, area under the curve {area:.3f}")
    for low, high in (0, 0.3), (0.3, 0.6), (0.6, DEFAULT_FOR_SYNONYMS), (DEFAULT_FOR_SYNONYMS, 1):
        some = (sure >= low) & (sure < high)
        print(f"from {low}: {good[some].sum()} of {some.sum()}, confidence {sure[some].mean():.2f}")


if __name__ == "__main__":
    main()
