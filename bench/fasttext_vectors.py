"""fastText's vectors for words that it never met, from their letters alone, in a wug space.

    python bench/fasttext_vectors.py desktop.wug hidden-words.txt data/wiki/* -o fastText.txt
    wug reproduce --space desktop.wug --vectors fastText.txt -o report

The hidden words are taken out of the corpus, so that each is as new to fastText as it is to wug.
Least squares on the other words then maps fastText's vectors into the space, where both are ranked.
"""

import argparse
import lzma
import os
import subprocess
import tempfile
from itertools import filterfalse
from pathlib import Path

import numpy as np
from gensim.models import FastText, KeyedVectors


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("space")
    parser.add_argument("words", type=Path, help="the words to hide, and to write vectors for")
    parser.add_argument("corpus", type=Path, nargs="+")
    parser.add_argument("-o", "--output", required=True)
    parser.add_argument("--dim", type=int, default=200)
    parser.add_argument("--epochs", type=int, default=5)
    parser.add_argument("--sample", type=float, default=1e-4)
    parser.add_argument("--threads", type=int, default=os.cpu_count())
    args = parser.parse_args()
    hidden = args.words.read_text("utf-8").split()
    is_hidden = set(hidden).__contains__

    with tempfile.TemporaryDirectory() as folder:
        corpus = f"{folder}/corpus.txt"
        with open(corpus, "w", encoding="utf-8") as output:
            for part in args.corpus:
                opener = lzma.open if part.suffix == ".xz" else open
                with opener(part, "rt", encoding="utf-8") as lines:
                    for text in lines:
                        output.write(" ".join(filterfalse(is_hidden, text.split())) + "\n")
        shape = {"vector_size": args.dim, "epochs": args.epochs, "sample": args.sample}
        settings = {"sg": 1, "alpha": 0.05, "min_count": 20, "workers": args.threads}
        fasttext = FastText(corpus_file=corpus, **shape, **settings).wv
        exported = Path(folder, "space.bin")
        export = ["export", "--space", args.space, "--format=word2vec-binary", "-o", exported]
        subprocess.run([os.environ.get("WUG", "wug"), *export], check=True)
        space = KeyedVectors.load_word2vec_format(exported, binary=True)

    shared = [word for word in fasttext.index_to_key if word in space]
    sources = np.stack([fasttext.get_vector(word, norm=True) for word in shared])
    targets = np.stack([space.get_vector(word, norm=True) for word in shared])
    # Centred, as wug's rows are: the part that all vectors share says nothing of a word.
    matrix = np.linalg.lstsq(sources - sources.mean(0), targets - targets.mean(0))[0]
    spelled = np.stack([fasttext.get_vector(word, norm=True) for word in hidden])
    mapped = KeyedVectors(space.vector_size)
    mapped.add_vectors(hidden, (spelled - sources.mean(0)) @ matrix)
    mapped.save_word2vec_format(args.output)


if __name__ == "__main__":
    main()
