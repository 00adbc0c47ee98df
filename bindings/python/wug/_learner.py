"""Learning by one method."""

from __future__ import annotations

import warnings
from collections.abc import Iterable, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any, Literal

from . import _native
from ._arguments import Floats, Path, Paths, Texts, path_list, text_list
from ._results import Learned, Neighbour, learned, neighbour_list

if TYPE_CHECKING:
    from ._lexicon import Lexicon
    from ._space import Space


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
        self._remake = partial(
            Learner,
            space,
            method,
            cwi=cwi,
            seed=seed,
            mlm=mlm,
            keep_sentences=keep_sentences,
            **settings,
        )
        if keep_sentences is not None and keep_sentences < 0:
            raise ValueError("keep_sentences must be 0 or more")
        settings = {name.removesuffix("_"): value for name, value in settings.items()}
        self._native = _native.Learner(
            space._native, method, cwi, seed, mlm, keep_sentences, settings
        )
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
        if "Err" in outcome:
            raise ValueError(outcome["Err"])
        return self._learned(outcome["Ok"], lexicon)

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
        results: list[Learned | None] = []
        for (word, _), outcome in zip(lessons, self._outcomes(lessons, lexicon)):
            if "Err" in outcome:
                warnings.warn(f"{word!r} was not learned: {outcome['Err']}", stacklevel=2)
            results.append(self._learned(outcome["Ok"], lexicon) if "Ok" in outcome else None)
        return results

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
        return self._native.evaluate(benchmark, path_list(path), *others, settings)

    def _outcomes(
        self, lessons: list[tuple[str, Texts]], lexicon: Lexicon | None
    ) -> list[dict[str, Any]]:
        listed = [(word, text_list(sentences)) for word, sentences in lessons]
        if lexicon is None:
            return self._native.learn(listed, None)
        with lexicon._locked() as native:
            return self._native.learn(listed, native)

    def _learned(self, report: dict[str, Any], lexicon: Lexicon | None) -> Learned:
        return learned(report, partial(self._near, lexicon=lexicon))

    def _near(self, word: str, vector: Floats, lexicon: Lexicon | None) -> list[Neighbour]:
        # Not `self.space`: context2vec's vectors lie among its own.
        space = self._native.space()
        if lexicon is None:
            return neighbour_list(
                space.near_vector(vector, word, 10, _native.Lexicon(space), "all")
            )
        with lexicon._locked() as native:
            return neighbour_list(space.near_vector(vector, word, 10, native, "all"))
