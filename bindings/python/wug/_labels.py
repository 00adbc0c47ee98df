"""An application's own labels, and the one that fits a word or a request."""

from __future__ import annotations

import os
import warnings
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, TypeAlias

from . import _native
from ._arguments import Path, Texts, text_list
from ._learner import Learner
from ._lexicon import Lexicon
from ._results import Guess, result
from ._space import Space

Examples: TypeAlias = Path | Mapping[str, Texts] | Iterable[tuple[str, str]]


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


Reason: TypeAlias = Literal["negated", "question", "statement", "unexplained", "unsure", "several"]


@dataclass(frozen=True)
class Matched:
    """What a request asks for. Unless it is one thing, `label` is None and `reason` says why."""

    label: str | None
    labels: list[Choice]
    unknown: list[str]
    slots: list[Slot]
    reason: Reason | None
    commands: list[Command]


class Labels:
    """Labels with a few examples of each, to `pick` for words or to `match` with requests.

    `examples` are a labels file, each label's examples, or pairs of a label and an example. Without
    any, the labels are those that were compiled into the space. For "pick" an example is a word, or
    a sentence with `___`; for "match" it is a request, in which `[words](slot)` marks a value.
    `things` give the slots more values, in the same forms: a label is `slot:value`.

    The words of `lexicon` count, as they are at each call, and it is never changed. A label is
    given only if its probability reaches `threshold`. Threads may share the labels.
    """

    def __init__(
        self,
        space: Space,
        task: Literal["pick", "match"],
        examples: Examples | None = None,
        *,
        things: Examples | None = None,
        lexicon: Lexicon | None = None,
        threshold: float | None = None,
        spelling: bool = True,
    ) -> None:
        self.lexicon = Lexicon(space) if lexicon is None else lexicon
        learner = Learner(space, spelling=spelling)._native
        sources = _source(examples), _source(things)
        self._native = _native.Labels(learner, task, self.lexicon._native, *sources, threshold)
        described: tuple[list[str], float, list[str]] = self._native.describe()
        self.names, self.threshold, oddities = described
        for warning in oddities:
            warnings.warn(warning, stacklevel=2)

    def __repr__(self) -> str:
        return f"<wug.Labels: {len(self.names)} labels>"

    def pick(self, word: str, sentences: Texts = ()) -> Picked:
        """The label of `word`. One that the space or the lexicon knows needs no sentence."""
        return result(Picked, self._native.pick(self.lexicon._native, word, text_list(sentences)))

    def match(self, request: str) -> Matched:
        """What a whole request asks for."""
        return result(Matched, self._native.match_request(self.lexicon._native, request))

    def compile(self) -> Space:
        """A copy of the space that holds these labels, as `wug compile` makes."""
        return Space._made(self._native.compile())


def _source(examples: Examples | None) -> Path | list[tuple[str, str]] | None:
    if examples is None or isinstance(examples, str | os.PathLike):
        return examples
    if isinstance(examples, Mapping):
        listed = {label: text_list(texts) for label, texts in examples.items()}
        if empty := [label for label, texts in listed.items() if not texts]:
            raise ValueError(f"the label {empty[0]!r} has no example")
        return [(label, text) for label, texts in listed.items() for text in texts]
    return [(label, text) for label, text in examples]
