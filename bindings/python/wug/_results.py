"""What learning, searching and labelling yield, and how a notebook shows it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, is_dataclass
from functools import cache, cached_property
from html import escape
from typing import Any, Literal, NamedTuple, TypeVar, cast, get_args, get_origin, get_type_hints

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Result = TypeVar("Result")


def result(kind: type[Result], report: Any) -> Result:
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
        html, done = "", 0
        for word, weight in zip(self.context, weights):
            start, end = word.span
            shade = f"background:rgba(255,170,0,{0.8 * max(weight, 0) / heaviest:.2f})"
            html += f'{escape(self.text[done:start])}<span style="{shade}" title="{weight:.3g}">'
            html += f"{escape(self.text[start:end])}</span>"
            done = end
        return f"<p>{html}{escape(self.text[done:])}</p>"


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
        meanings = ", ".join(f"{escape(word)} {share:.0%}" for word, share in self.guesses[:5])
        word = f"<b>{escape(self.word)}</b>"
        html = f"<p>{word} may mean: {meanings}</p>" if meanings else ""
        html += f"<p>{word} (method {self.method}{confidence}) is near {near}</p>"
        return html + "".join(sentence._repr_html_() for sentence in self.sentences)


def learned(report: dict[str, Any], space: Any, words: Any) -> Learned:
    """A word whose neighbours are to be found in this native space and lexicon."""
    word, vector = report["word"], np.array(report["vector"], np.float32)

    def search() -> list[Neighbour]:
        return result(list[Neighbour], space.near(words, word, vector, 10, "all"))

    return result(Learned, {**report, "vector": vector, "_search": search})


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


class Choice(NamedTuple):
    """A label, and the chance that it is the right one."""

    label: str
    probability: float


@dataclass(frozen=True)
class Picked:
    """A word's label, which is None when unsure. `labels` has them all, likeliest first."""

    word: str
    label: str | None
    labels: list[Choice]
    guesses: list[Guess]


@dataclass(frozen=True)
class Slot:
    """A value that a request gives. It is None for words to ask about, which `likeliest` may be."""

    slot: str
    value: str | None
    text: str
    span: tuple[int, int]
    likeliest: list[str] = field(default_factory=list)


class Command(NamedTuple):
    """One thing to be done."""

    label: str
    slots: list[Slot]


@dataclass(frozen=True)
class Matched:
    """What a request asks for. Unless it is one thing, `label` is None and `reason` says why."""

    label: str | None
    labels: list[Choice]
    unknown: list[str]
    slots: list[Slot]
    reason: Literal["negated", "question", "statement", "unexplained", "unsure", "several"] | None
    commands: list[Command]
