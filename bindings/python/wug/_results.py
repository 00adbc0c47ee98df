"""What learning and searching yield, and how a notebook shows it."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, is_dataclass
from functools import cache, cached_property, partial
from html import escape
from typing import Any, NamedTuple, TypeVar, cast, get_args, get_origin, get_type_hints

import numpy as np

from ._arguments import Floats

Result = TypeVar("Result")


def result(kind: type[Result], report: dict[str, Any]) -> Result:
    """A report of the native module, whose keys are the command's, as one of the result classes."""
    return cast(Result, _reader(cast(Any, kind))(report))


@cache
def _reader(kind: Any) -> Callable[[Any], Any]:
    if get_origin(kind) is list:
        return lambda values: list(map(_reader(*get_args(kind)), values))
    if get_origin(kind) is tuple:
        return lambda values: tuple(values.values() if isinstance(values, dict) else values)
    if is_dataclass(kind) or hasattr(kind, "_fields"):
        fields = {key: _reader(hint) for key, hint in get_type_hints(kind).items()}
        return lambda given: kind(**{key: fields[key](given[key]) for key in fields.keys() & given})
    return lambda value: value


class Neighbour(NamedTuple):
    """A word and its cosine, as in gensim's `most_similar`."""

    word: str
    similarity: float


class Guess(NamedTuple):
    """A known word that a new one may mean."""

    word: str
    probability: float


def neighbour_list(found: Iterable[dict[str, Any]]) -> list[Neighbour]:
    return [Neighbour(one["word"], one["similarity"]) for one in found]


@dataclass(frozen=True)
class ContextWord:
    """A known word of a sentence. `cwi` is None for a method that does not compute it."""

    word: str
    cwi: float | None
    weight: float
    span: tuple[int, int]
    """Where it stands in `Sentence.text`."""


@dataclass(frozen=True)
class Sentence:
    """How one sentence was used. `ci` is None for a method that does not compute it."""

    text: str
    ci: float | None
    context: list[ContextWord]
    unknown: list[str]
    substitutes: list[tuple[str, float]] = field(default_factory=list)

    def _repr_html_(self) -> str:
        weights = [word.weight for word in self.context]
        if not any(weights):
            weights = [word.cwi or 0.0 for word in self.context]
        heaviest = max([*weights, 1e-30])
        parts, done = [], 0
        for word, weight in zip(self.context, weights):
            start, end = word.span
            shade = f"background:rgba(255,170,0,{0.8 * max(weight, 0) / heaviest:.2f})"
            parts.append(escape(self.text[done:start]))
            parts.append(f'<span style="{shade}" title="{weight:.3g}">')
            parts.append(f"{escape(self.text[start:end])}</span>")
            done = end
        return f"<p>{''.join(parts)}{escape(self.text[done:])}</p>"


@dataclass(frozen=True, eq=False)
class Learned:
    """A learned word. `confidence` is from 0 to 1, for the methods that give one.

    `guesses` are the known words that it may mean, likeliest first. Only `wug` guesses.
    """

    word: str
    method: str
    confidence: float | None
    vector: Floats = field(repr=False)
    sentences: list[Sentence] = field(repr=False)
    _search: Callable[[], list[Neighbour]] = field(repr=False)
    guesses: list[Guess] = field(default_factory=list)
    meaning: str | None = None
    """What it was taught to mean, which is then its only guess."""
    ruled_out: list[str] = field(default_factory=list)

    @cached_property
    def neighbours(self) -> list[Neighbour]:
        """The ten nearest words, found when they are first asked for."""
        return self._search()

    def __getstate__(self) -> dict[str, Any]:
        # The neighbours travel in place of the space.
        return {**vars(self), "neighbours": self.neighbours, "_search": None}

    def _repr_html_(self) -> str:
        confidence = "" if self.confidence is None else f", confidence {self.confidence:.2f}"
        near = ", ".join(f"{escape(word)} ({cosine:.2f})" for word, cosine in self.neighbours)
        head = (
            f"<p><b>{escape(self.word)}</b> (method {self.method}{confidence}) is near {near}</p>"
        )
        if self.guesses:
            meanings = ", ".join(f"{escape(word)} {share:.0%}" for word, share in self.guesses[:5])
            head = f"<p><b>{escape(self.word)}</b> may mean: {meanings}</p>{head}"
        return head + "".join(sentence._repr_html_() for sentence in self.sentences)


def learned(report: dict[str, Any], space: Any, lexicon: Any) -> Learned:
    """A word whose neighbours are to be found in this native space and lexicon."""
    vector = np.array(report["vector"], np.float32)
    near = partial(space.near_vector, vector, report["word"], 10, lexicon, "all")
    return result(Learned, {**report, "vector": vector, "_search": lambda: neighbour_list(near())})


@dataclass(frozen=True, eq=False)
class Entry:
    """A word in a lexicon, and the number of sentences that it was learned from."""

    word: str
    method: str
    sentences: int
    confidence: float | None
    vector: Floats = field(repr=False)
    kept_sentences: list[str] = field(default_factory=list, repr=False)
    forms: list[str] = field(default_factory=list)
    """Its other spellings, such as its plural."""
    carried_over: bool = False
    """Whether it was mapped from another space, for want of sentences."""
    meaning: str | None = None
    """What it was taught to mean."""
    ruled_out: list[str] = field(default_factory=list)
