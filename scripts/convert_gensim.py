#!/usr/bin/env python3
"""Convert gensim model files to the files that `wug import` reads.

Reads Word2Vec models and KeyedVectors saved by gensim, up to 4. It needs NumPy, not
gensim. The pickle is read as plain data: nothing that it names is imported or called.
"""

from __future__ import annotations

import argparse
import bz2
import gzip
import itertools
import os
import pickle
import re
import shlex
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np


class ConversionError(Exception):
    """The file is not a model that can be converted."""


class Inert:
    """Takes the place of any class or function, and only records what it is given."""

    name = ""
    arguments: tuple[Any, ...] = ()
    state: Any = None

    def __init__(self, *arguments: Any) -> None:
        self.arguments = arguments

    def __setstate__(self, state: Any) -> None:
        self.state = state

    def __setitem__(self, key: Any, value: Any) -> None:
        """Drop the items of a dict's subclass. No table is kept in one."""

    def append(self, item: Any) -> None:
        """Drop the items of a list's subclass."""


class InertUnpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> type:
        return type("Inert", (Inert,), {"name": name})


def raw_bytes(value: Any) -> bytes:
    """Protocol 2 writes bytes as a call that encodes text, and Python 2 as text."""
    if isinstance(value, Inert):
        value = value.arguments[0] if value.arguments else b""
    if isinstance(value, str):
        return value.encode("latin-1")
    return bytes(memoryview(value))


def numbers(data: Any, dtype: Inert) -> np.ndarray:
    code, byte_order = dtype.arguments[0], dtype.state[1]
    if not re.fullmatch(r"[fiu][1248]", code):
        raise ConversionError(f"an array holds {code!r} values, not numbers")
    return np.frombuffer(raw_bytes(data), np.dtype(code).newbyteorder(byte_order))


def plain(value: Any) -> Any:
    """Rebuild a NumPy array or scalar from its record. Other values pass through."""
    if not isinstance(value, Inert):
        return value
    if value.name == "scalar":
        dtype, data = value.arguments
        if dtype.arguments[0].startswith("U"):
            return raw_bytes(data).decode("utf-32-le")
        return numbers(data, dtype).item()
    if value.name == "_reconstruct":
        _, shape, dtype, by_column, data = value.state
        return numbers(data, dtype).reshape(shape, order="F" if by_column else "C")
    if value.name == "_frombuffer":
        data, dtype, shape, order = value.arguments[:4]
        return numbers(data, dtype).reshape(shape, order=order)
    return value


class Saved:
    """A gensim object. Its large arrays are in files whose names start with `prefix`."""

    def __init__(self, value: Any, prefix: str) -> None:
        state = value.state if isinstance(value, Inert) else None
        self.fields: dict[str, Any] = state if isinstance(state, dict) else {}
        self.prefix = prefix

    def part(self, name: str) -> Saved:
        """The object under `name`, or this one in versions that have no such part."""
        return Saved(self.fields[name], f"{self.prefix}.{name}") if name in self.fields else self

    def array(self, name: str) -> np.ndarray | None:
        if name not in self.fields.get("__numpys", []):
            value = plain(self.fields.get(name))
            return value if isinstance(value, np.ndarray) else None
        stem = f"{self.prefix}.{name}"
        if os.path.exists(f"{stem}.npz"):
            return np.asarray(np.load(f"{stem}.npz", allow_pickle=False)["val"])
        if not os.path.exists(f"{stem}.npy"):
            raise ConversionError(f"{stem}.npy is missing: keep it beside the model")
        return np.asarray(np.load(f"{stem}.npy", mmap_mode="r", allow_pickle=False))


@dataclass
class Model:
    words: list[bytes]
    vectors: np.ndarray
    output: np.ndarray | None
    counts: list[int] | None


def read_counts(keyed: Saved, words: list[Any]) -> list[int] | None:
    if "count" in keyed.fields.get("expandos", {}):
        counts = plain(keyed.fields["expandos"]["count"])[: len(words)]
    elif "vocab" in keyed.fields:
        counts = [plain(keyed.fields["vocab"][word].state["count"]) for word in words]
    else:
        return None
    # gensim counts down to one in vectors that it loaded without counts.
    trained = [count for count in counts if count != 0]
    if None in trained or trained == list(range(len(trained), 0, -1)):
        return None
    return [int(count) for count in counts]


def read_model(path: Path) -> Model:
    openers: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open}
    with openers.get(path.suffix, open)(path, "rb") as file:
        model = Saved(InertUnpickler(file, encoding="latin-1").load(), str(path))
    keyed = model.part("wv")
    words = keyed.fields.get("index_to_key") or keyed.fields.get("index2word")
    vectors = keyed.array("vectors")
    if vectors is None:
        vectors = keyed.array("syn0")
    if vectors is None and "bucket" in keyed.fields:
        cure = "save it with gensim's save_facebook_model, and give that file to `wug import`"
        raise ConversionError(f"this is a FastText model: {cure}")
    if not words or vectors is None:
        raise ConversionError("this is not a gensim Word2Vec model or KeyedVectors")
    output = model.part("trainables").array("syn1neg")
    for table in [vectors] if output is None else [vectors, output]:
        if table.ndim != 2 or len(vectors) < len(words):
            raise ConversionError(f"{len(words)} words have a table of {table.shape}")
    # A line break inside a word would end its line of counts.
    spellings = [re.sub(r"[\x00-\x1f]", "_", str(plain(word))) for word in words]
    encoded = [spelling.encode("utf-8", "replace") for spelling in spellings]
    return Model(encoded, vectors, output, read_counts(keyed, words))


def load(path: Path) -> Model:
    try:
        return read_model(path)
    except (ConversionError, OSError) as error:
        sys.exit(f"error: {path}: {error}")
    # A damaged pickle can raise almost anything.
    except Exception as error:  # noqa: BLE001
        sys.exit(f"error: {path}: not a gensim model, or it ends early ({error!r})")


def write(path: Path, parts: Iterable[bytes]) -> str:
    draft = path.with_name(f".{path.name}.partial")
    with draft.open("wb") as file:
        file.writelines(parts)
    draft.replace(path)
    return str(path)


def convert(path: Path, cbow_path: Path | None, folder: Path) -> list[str]:
    """Write the files, and return the arguments that give them to `wug import`."""

    def table(name: str, model: Model, rows: np.ndarray) -> str:
        # Words that were added after training have no output weights, and come last.
        header = b"%d %d\n" % (min(len(model.words), len(rows)), rows.shape[1])
        lines = (b"%s %s\n" % (w, row.astype("<f4").tobytes()) for w, row in zip(model.words, rows))
        return write(folder / name, itertools.chain([header], lines))

    model = load(path)
    folder.mkdir(parents=True, exist_ok=True)
    arguments = [table("vectors.bin", model, model.vectors)]
    if model.output is not None:
        arguments += ["--output-vectors", table("output.bin", model, model.output)]
    else:
        print(f"warning: {path} has no output weights", file=sys.stderr)
    if model.counts is not None:
        lines = (b"%s %d\n" % pair for pair in zip(model.words, model.counts))
        arguments += ["--counts", write(folder / "counts.txt", lines)]
    if cbow_path is not None:
        model = load(cbow_path)
        if model.output is None:
            sys.exit(f"error: {cbow_path}: no output weights from negative sampling")
        arguments += ["--cbow-input", table("cbow-input.bin", model, model.vectors)]
        arguments += ["--cbow-output", table("cbow-output.bin", model, model.output)]
    return arguments


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path, help="the model that gives the vectors")
    parser.add_argument("--cbow", type=Path, help="a CBOW model, for informativeness")
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="DIR")
    options = parser.parse_args()
    try:
        files = convert(options.model, options.cbow, options.output)
    except OSError as error:
        sys.exit(f"error: {error}")
    command = ["wug", "import", *files, "-o", str(options.output / "space.wug")]
    print(" ".join(map(shlex.quote, command)))


if __name__ == "__main__":
    main()
