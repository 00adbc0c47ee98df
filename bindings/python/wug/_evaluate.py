"""The benchmarks, for one of wug's methods or your own."""

from __future__ import annotations

import threading
from collections.abc import Callable
from typing import Any, Literal, get_args

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._arguments import Paths, path_list
from ._learner import Learner
from ._space import Space

Benchmark = Literal["nonce", "chimera", "crw", "cloze", "kinds", "men"]


def evaluate(
    method: Callable[..., ArrayLike | None] | Learner | str,
    benchmark: Benchmark,
    path: Paths,
    *,
    space: Space | None = None,
    versus: Learner | str | None = None,
    spelling: bool = False,
    seed: int = 0,
    parent: Space | None = None,
    **settings: Any,
) -> dict[str, Any]:
    """The JSON of `wug eval`, for a function, a `Learner` or the name of a method.

    A function gets a list of sentences with `___` in the word's place, and gives a vector in
    `space`, or None to skip the item. With `spelling` it gets the word too, or a chimera's id, and a
    method that is given by name may use it. `settings` are `shuffles` (incremental), `seeds`,
    `contexts`, `trials` and `corpus`.
    """
    if benchmark not in get_args(Benchmark):
        raise ValueError(
            f"no benchmark {benchmark!r}: choose from {', '.join(get_args(Benchmark))}"
        )
    if benchmark in ("cloze", "kinds", "men") and (versus or parent is not None or settings):
        raise ValueError(f"{benchmark} takes no versus, parent or settings")
    if benchmark == "men" and callable(method):
        raise ValueError("men scores the space's own vectors, and calls no function")
    given = [one.space for one in (method, versus) if isinstance(one, Learner)]
    chosen = space if space is not None else given[0] if given else Space()

    def learner(name: Learner | str) -> _native.Learner:
        if isinstance(name, Learner):
            return name._native
        unspelled = {"spelling": False} if name.lower() == "wug" and not spelling else {}
        return _native.Learner(chosen._native, name, "exact", seed, None, None, unspelled)

    # wug's threads ask for vectors side by side, and few functions are written for that.
    turn = threading.Lock()

    def own(word: str, sentences: list[str]) -> list[float] | None:
        assert callable(method)
        with turn:
            vector = method(sentences, word) if spelling else method(sentences)
        return None if vector is None else np.asarray(vector, np.float32).ravel().tolist()

    score = _native.evaluate(
        learner("sum" if callable(method) else method),
        own if callable(method) else None,
        seed,
        benchmark,
        path_list(path),
        None if parent is None else parent._native,
        learner(versus) if versus else None,
        settings,
    )
    return dict(score)
