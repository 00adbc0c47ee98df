"""Writes pretrained vectors for a list of words, for `wug import` and `wug fit --start-from`.

Usage: python3 scripts/everyday/starting_tables.py WORDS FOLDER

Writes spacy.bin, roberta.bin and mpnet.bin to FOLDER, in word2vec's binary format.
"""

import sys
from pathlib import Path

import numpy as np
import spacy
import torch
from numpy.typing import NDArray
from transformers import AutoModel, AutoTokenizer

Table = NDArray[np.float32]

# Wider tables are cut to their main axes, which makes joining them far quicker.
MOST_DIMENSIONS = 320
BATCH = 1024


def from_spacy(words: list[str]) -> Table:
    vocabulary = spacy.load("en_core_web_lg").vocab
    spellings = [word if vocabulary.has_vector(word) else word.capitalize() for word in words]
    return np.array([vocabulary.get_vector(spelling) for spelling in spellings], np.float32)


def from_input_rows(name: str, words: list[str]) -> Table:
    """The mean of the rows of each word's pieces."""
    rows = AutoModel.from_pretrained(name).get_input_embeddings().weight.detach().numpy()
    rows = rows - rows.mean(axis=0)
    spaced = [f" {word}" for word in words]
    pieces = AutoTokenizer.from_pretrained(name)(spaced, add_special_tokens=False)["input_ids"]
    return np.array([rows[own].mean(axis=0) for own in pieces], np.float32)


def from_sentence_encoder(name: str, words: list[str]) -> Table:
    """Each word, read as a sentence of its own."""
    model = AutoModel.from_pretrained(name, dtype=torch.bfloat16)
    pieces = AutoTokenizer.from_pretrained(name)(words)["input_ids"]
    table = np.zeros((len(words), model.config.hidden_size), np.float32)
    for length in {len(own) for own in pieces}:
        rows = [row for row, own in enumerate(pieces) if len(own) == length]
        for start in range(0, len(rows), BATCH):
            batch = rows[start : start + BATCH]
            with torch.inference_mode():
                states = model(torch.tensor([pieces[row] for row in batch])).last_hidden_state
            table[batch] = states.float().mean(dim=1).numpy()
    return table


def write(path: Path, words: list[str], table: Table) -> None:
    lengths = np.linalg.norm(table, axis=1)
    kept = [word for word, length in zip(words, lengths, strict=True) if length > 0]
    rows = table[lengths > 0] / lengths[lengths > 0, None]
    rows -= rows.mean(axis=0)
    rows = rows @ np.linalg.eigh(rows.T @ rows).eigenvectors[:, -MOST_DIMENSIONS:]
    with path.open("wb") as file:
        file.write(f"{len(kept)} {rows.shape[1]}\n".encode())
        for word, row in zip(kept, rows, strict=True):
            file.write(f"{word} ".encode() + row.astype("<f4").tobytes() + b"\n")


def main(word_list: Path, out: Path) -> None:
    words = word_list.read_text(encoding="utf-8").split()
    write(out / "spacy.bin", words, from_spacy(words))
    write(out / "roberta.bin", words, from_input_rows("FacebookAI/roberta-base", words))
    mpnet = from_sentence_encoder("sentence-transformers/all-mpnet-base-v2", words)
    write(out / "mpnet.bin", words, mpnet)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(*map(Path, sys.argv[1:]))
