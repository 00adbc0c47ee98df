"""Learning by one method."""

from __future__ import annotations

import warnings
from collections.abc import Iterable, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any, Literal

from . import _native
from ._arguments import Path, Paths, Texts, path_list, text_list
from ._results import Learned, learned

if TYPE_CHECKING:
    from ._lexicon import Lexicon
    from ._space import Space

Outcome = Learned | str
"""A word, or why it was refused."""


class Learner:
    """Learns words in one space by one method. Threads may share it.

    `method` is a name that `wug learn --method` takes; the default is the space's best. `mlm` is a
    masked language model's folder or Hugging Face name. `keep_sentences` bounds the sentences
    whose text a lexicon keeps for each word. `settings` are `center`, `spelling`, `liu_code` and
    the hyperparameters of `wug learn --help`, with `_` for `-` and `lambda_` for `lambda`.
    """

    def __init__(
        self,
        space: Space,
        method: str | None = None,
        *,
        cwi: Literal["exact", "fast"] = "exact",
        seed: int = 0,
        mlm: Path | None = None,
        keep_sentences: int | None = None,
        **settings: Any,
    ) -> None:
        self.space = space
        named: dict[str, Any] = dict(cwi=cwi, seed=seed, mlm=mlm, keep_sentences=keep_sentences)
        self._remake = partial(Learner, space, method, **named, **settings)
        if keep_sentences is not None and keep_sentences < 0:
            raise ValueError("keep_sentences must be 0 or more")
        settings = {name.removesuffix("_"): value for name, value in settings.items()}
        self._native = _native.Learner(space._native, method, settings=settings, **named)
        if self._native.unused:
            names = [flag.removeprefix("no-").replace("-", "_") for flag in self._native.unused]
            ignored = ", ".join(names)
            warnings.warn(f"the method {self._native.method()} ignores {ignored}", stacklevel=2)

    def __reduce__(self) -> tuple[Any, ...]:
        return self._remake, ()

    def learn(self, word: str, sentences: Texts, *, lexicon: Lexicon | None = None) -> Learned:
        """Learns `word` from sentences that each hold it, or `___` in its place.

        With a lexicon, the word is added to it, or refined if `wug` has learned it there before.
        """
        [outcome] = self._outcomes([(word, sentences)], lexicon)
        if isinstance(outcome, str):
            raise ValueError(outcome)
        return outcome

    def learn_batch(
        self,
        words: Mapping[str, Texts] | Iterable[tuple[str, Texts]],
        *,
        lexicon: Lexicon | None = None,
    ) -> list[Learned | None]:
        """`learn` for each word: on all cores, or one after another into a lexicon.

        A word that cannot be learned gives None and a warning, and the others go on.
        """
        lessons = list(words.items() if isinstance(words, Mapping) else words)
        outcomes = self._outcomes(lessons, lexicon)
        for (word, _), outcome in zip(lessons, outcomes):
            if isinstance(outcome, str):
                warnings.warn(f"{word!r} was not learned: {outcome}", stacklevel=2)
        return [None if isinstance(outcome, str) else outcome for outcome in outcomes]

    def evaluate(
        self,
        benchmark: Literal["nonce", "chimera", "crw", "men"],
        path: Paths,
        *,
        parent: Space | None = None,
        versus: Learner | None = None,
        **settings: Any,
    ) -> dict[str, Any]:
        """The JSON of `wug eval`. `settings` are `shuffles` (incremental), `contexts`, `trials`."""
        others = None if parent is None else parent._native, versus._native if versus else None
        paths = path_list(path)
        return dict(_native.evaluate(self._native, None, 0, benchmark, paths, *others, settings))

    def _outcomes(self, lessons: list[tuple[str, Texts]], lexicon: Lexicon | None) -> list[Outcome]:
        listed = [(word, text_list(sentences)) for word, sentences in lessons]
        reports = self._native.learn(listed, None if lexicon is None else lexicon._native)
        # Not `self.space`: context2vec's vectors lie among its own.
        space = self._native.space()
        words = _native.Lexicon(space, None) if lexicon is None else lexicon._native
        return [learned(one["Ok"], space, words) if "Ok" in one else one["Err"] for one in reports]
