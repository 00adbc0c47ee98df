"""A read-only word space, learning in it, and the benchmarks."""

from __future__ import annotations

import copy
import os
import pickle
import threading
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, Literal, TypeAlias, get_args

import numpy as np
from numpy.typing import ArrayLike

from . import _native, _tools
from ._results import Floats, Learned, Neighbour, Sentence, learned, result

if TYPE_CHECKING:
    from ._lexicon import Lexicon

Benchmark: TypeAlias = Literal["nonce", "chimera", "crw", "cloze", "kinds", "men"]
Cwi: TypeAlias = Literal["exact", "fast"]
Path: TypeAlias = str | os.PathLike[str]
Paths: TypeAlias = Path | Iterable[Path]
Texts: TypeAlias = str | Iterable[str]
Lessons: TypeAlias = Mapping[str, Texts] | Iterable[tuple[str, Texts]]


def listed(given: Paths) -> list[Any]:
    """One text or path, or several, as a list."""
    return [given] if isinstance(given, str | os.PathLike) else list(given)


def _floats(name: str, values: ArrayLike, shape: tuple[int | None, ...]) -> Floats:
    """`values` as wug takes them. In `shape`, None is any length."""
    array = np.require(values, np.float32, ["C", "A"])
    fits = array.ndim == len(shape) and all(n in (None, m) for n, m in zip(shape, array.shape))
    if not fits:
        wanted = ", ".join("any" if length is None else str(length) for length in shape)
        raise ValueError(f"{name} has the shape {array.shape}, not ({wanted})")
    if not np.isfinite(array).all():
        raise ValueError(f"{name} holds a value that is not a finite number")
    return array


class Space:
    """Words and their vectors: a `.wug` file, or by default the built-in English space.

    It pickles by path, so workers must see the same file.
    """

    def __init__(self, path: Path | None = None) -> None:
        self.path = None if path is None else os.path.abspath(path)
        self._native, self._built_in = _native.Space(path), path is None

    @classmethod
    def _made(cls, native: Any) -> Space:
        space = cls.__new__(cls)
        space.path, space._native, space._built_in = None, native, False
        return space

    @classmethod
    def from_arrays(
        cls,
        words: Iterable[str],
        vectors: ArrayLike,
        *,
        counts: Iterable[int] | None = None,
        output_vectors: ArrayLike | None = None,
        cbow_input: ArrayLike | None = None,
        cbow_output: ArrayLike | None = None,
    ) -> Space:
        """A row of `vectors` for each word. Without `counts`, the commonest words come first."""
        words = list(words)
        names = "vectors", "output_vectors", "cbow_input", "cbow_output"
        given = zip(names, (vectors, output_vectors, cbow_input, cbow_output))
        shape = len(words), None
        tables = [None if table is None else _floats(name, table, shape) for name, table in given]
        counted = None if counts is None else list(counts)
        return cls._made(_native.Space.from_tables(words, tables, counted))

    @classmethod
    def from_gensim(cls, model: Any) -> Space:
        """From gensim 4's KeyedVectors, or a Word2Vec or FastText with its output weights."""
        vectors = getattr(model, "wv", model)
        words, counts = list(map(str, vectors.index_to_key)), _tools.gensim_counts(vectors)
        output = getattr(model, "syn1neg", None)
        output = None if output is None else _tools.padded(output, len(words))
        return cls.from_arrays(words, vectors.vectors, counts=counts, output_vectors=output)

    @classmethod
    def from_spacy(cls, source: Any) -> Space:
        """From the word vectors of a spaCy pipeline or Vocab."""
        return cls.from_arrays(*_tools.spacy_vectors(source))

    @classmethod
    def from_file(cls, path: Path, *, encoding: str = "f32", **settings: Any) -> Space:
        """`wug import`: a file of vectors, or a model's folder. `settings` are its other flags."""
        return cls._made(_native.Space.from_file(path, encoding, settings))

    @classmethod
    def train(
        cls, corpus: Paths, *, model: Literal["both", "skip-gram", "cbow"] = "both", **settings: Any
    ) -> Space:
        """`wug train`. `settings` include `dimensions`, `epochs`, `min_count` and `seed`."""
        return cls._made(_native.Space.train(listed(corpus), model, settings))

    def fit(self, corpus: Paths, method: str = "wug", **settings: Any) -> Space:
        """`wug fit`: a copy with the method's model. `settings` include `exclude` and `units`."""
        return self._made(self._native.fit(listed(corpus), method, settings))

    def prune(
        self,
        budget: int,
        *,
        methods: Texts = (),
        corpus: Paths = (),
        encoding: str | None = None,
        **settings: Any,
    ) -> Space:
        """`wug prune`: a copy of at most `budget` bytes. `settings` include `keep`."""
        settings["corpus"] = listed(corpus)
        return self._made(self._native.prune(budget, listed(methods), encoding, settings))

    def save(self, path: Path) -> None:
        """Writes a `.wug` file, replacing any atomically. The space then pickles by that path."""
        self._native.save(path)
        self.path = os.path.abspath(path)

    def export(self, path: Path, *, lexicon: Lexicon | None = None) -> None:
        """Writes word2vec's text format, or its binary one for a name in `.bin`."""
        for warning in self._native.export(path, _words(self._native, lexicon)):
            warnings.warn(warning, stacklevel=2)

    def __reduce__(self) -> tuple[Any, ...]:
        if self.path is None and not self._built_in:
            raise pickle.PicklingError("a space pickles by path: call its save() first")
        return Space, (self.path,), self._info["fingerprint"]

    def __setstate__(self, fingerprint: str) -> None:
        if self._info["fingerprint"] != fingerprint:
            name = self.path or "the built-in space"
            raise pickle.UnpicklingError(f"{name} is not the space that was pickled")

    def __copy__(self) -> Space:
        return self

    def __deepcopy__(self, _: object) -> Space:
        return self

    @cached_property
    def _info(self) -> dict[str, Any]:
        return dict(self._native.info())

    def info(self) -> dict[str, Any]:
        """The JSON of `wug info`."""
        return copy.deepcopy(self._info)

    @property
    def dimensions(self) -> int:
        """The length of a vector."""
        return int(self._info["dimensions"])

    def __repr__(self) -> str:
        return f"<wug.Space of {len(self)} words, {self.dimensions} dimensions>"

    def __len__(self) -> int:
        return int(self._info["words"])

    def __iter__(self) -> Iterator[str]:
        return iter(self._native.words())

    def __contains__(self, word: str) -> bool:
        return self._native.vector(word) is not None

    def __getitem__(self, word: str) -> Floats:
        vector: Floats | None = self._native.vector(word)
        if vector is None:
            raise KeyError(word)
        return vector

    def to_arrays(self) -> tuple[list[str], Floats]:
        """The words, commonest first, and a copy of their vectors."""
        return self._native.words(), self._native.vectors().reshape(-1, self.dimensions)

    def near(
        self,
        query: str | ArrayLike,
        top: int = 10,
        *,
        lexicon: Lexicon | None = None,
        among: Literal["known", "learned", "all"] = "all",
    ) -> list[Neighbour]:
        """The neighbours of a word or a vector, among the space's words and the lexicon's.

        `among` keeps them to the `"known"` words of the space or the `"learned"` of the lexicon.
        """
        words = _words(self._native, lexicon)
        if isinstance(query, str):
            return result(list[Neighbour], self._native.near(words, query, None, top, among))
        vector = _floats("the vector", query, (self.dimensions,))
        return result(list[Neighbour], self._native.near(words, "", vector, top, among))

    def near_each(self, vectors: ArrayLike, top: int = 10) -> list[list[Neighbour]]:
        """The space's words nearest to each row. It is exact, and much quicker than a loop."""
        rows = _floats("vectors", vectors, (None, self.dimensions))
        return result(list[list[Neighbour]], self._native.near_each(rows, top))

    def informativeness(self, word: str, text: str, *, cwi: Cwi = "exact") -> Sentence:
        """A sentence's CI, and the CWI of each of its words other than `word`."""
        return result(Sentence, self._native.informativeness(word, text, cwi))

    @cached_property
    def _usual_learner(self) -> Learner:
        return Learner(self)

    def _learner(self, settings: dict[str, Any]) -> Learner:
        return Learner(self, **settings) if settings else self._usual_learner

    def learn(
        self, word: str, sentences: Texts, *, lexicon: Lexicon | None = None, **settings: Any
    ) -> Learned:
        """`Learner(self, **settings).learn(...)`."""
        return self._learner(settings).learn(word, sentences, lexicon=lexicon)

    def learn_batch(
        self, words: Lessons, *, lexicon: Lexicon | None = None, **settings: Any
    ) -> list[Learned | None]:
        """`Learner(self, **settings).learn_batch(...)`."""
        return self._learner(settings).learn_batch(words, lexicon=lexicon)

    def evaluate(self, benchmark: Benchmark, path: Paths, **settings: Any) -> dict[str, Any]:
        """`Learner(self, **settings).evaluate(...)`."""
        return self._learner(settings).evaluate(benchmark, path)


def _words(space: Any, lexicon: Lexicon | None) -> Any:
    """The native lexicon, or else an empty one in this native space."""
    return _native.Lexicon(space, None) if lexicon is None else lexicon._native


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
        cwi: Cwi = "exact",
        seed: int = 0,
        mlm: Path | None = None,
        keep_sentences: int | None = None,
        **settings: Any,
    ) -> None:
        if keep_sentences is not None and keep_sentences < 0:
            raise ValueError("keep_sentences must be 0 or more")
        self.space = space
        named: dict[str, Any] = dict(cwi=cwi, seed=seed, mlm=mlm, keep_sentences=keep_sentences)
        self._remake = partial(Learner, space, method, **named, **settings)
        settings = {name.removesuffix("_"): value for name, value in settings.items()}
        self._native = _native.Learner(space._native, method, settings=settings, **named)
        method, flags = self._native.unused
        if ignored := ", ".join(flag.removeprefix("no-").replace("-", "_") for flag in flags):
            warnings.warn(f"the method {method} ignores {ignored}", stacklevel=2)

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
        self, words: Lessons, *, lexicon: Lexicon | None = None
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

    def evaluate(self, benchmark: Benchmark, path: Paths, **settings: Any) -> dict[str, Any]:
        """`wug.evaluate(self, ...)`."""
        return evaluate(self, benchmark, path, **settings)

    def _outcomes(self, lessons: list[Any], lexicon: Lexicon | None) -> list[Learned | str]:
        """Each word, or why it was refused."""
        lessons = [(word, listed(sentences)) for word, sentences in lessons]
        reports = self._native.learn(lessons, None if lexicon is None else lexicon._native)
        # Not `self.space`: context2vec's vectors lie among its own.
        space = self._native.space()
        words = _words(space, lexicon)
        return [learned(one["Ok"], space, words) if "Ok" in one else one["Err"] for one in reports]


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
    if benchmark not in (benchmarks := get_args(Benchmark)):
        raise ValueError(f"no benchmark {benchmark!r}: choose from {', '.join(benchmarks)}")
    if benchmark in ("cloze", "kinds", "men") and (versus or parent is not None or settings):
        raise ValueError(f"{benchmark} takes no versus, parent or settings")
    if benchmark == "men" and callable(method):
        raise ValueError("men scores the space's own vectors, and calls no function")
    given = [one.space for one in (method, versus) if isinstance(one, Learner)]
    chosen = space if space is not None else given[0] if given else Space()

    def learner(name: Learner | str) -> Any:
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

    scored, function = (learner("sum"), own) if callable(method) else (learner(method), None)
    others = None if parent is None else parent._native, learner(versus) if versus else None
    return dict(scored.evaluate(function, benchmark, listed(path), *others, settings))
