"""The forms that arguments may come in."""

import os
from collections.abc import Iterable
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

Among: TypeAlias = Literal["known", "learned", "all"]
Floats: TypeAlias = NDArray[np.float32]
Path: TypeAlias = str | os.PathLike[str]
Paths: TypeAlias = Path | Iterable[Path]
Texts: TypeAlias = str | Iterable[str]


def path_list(paths: Paths) -> list[Path]:
    return [paths] if isinstance(paths, str | os.PathLike) else list(paths)


def text_list(texts: Texts) -> list[str]:
    return [texts] if isinstance(texts, str) else list(texts)


def floats(name: str, values: ArrayLike, shape: tuple[int | None, ...]) -> Floats:
    """`values` as wug takes them. In `shape`, None is any length."""
    array = np.require(values, np.float32, ["C", "A"])
    fits = array.ndim == len(shape) and all(n in (None, m) for n, m in zip(shape, array.shape))
    if not fits:
        wanted = ", ".join("any" if length is None else str(length) for length in shape)
        raise ValueError(f"{name} has the shape {array.shape}, not ({wanted})")
    if not np.isfinite(array).all():
        raise ValueError(f"{name} holds a value that is not a finite number")
    return array
