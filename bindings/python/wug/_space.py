"""A read-only word space."""

from __future__ import annotations

import copy
import os
import pickle
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, Literal

from numpy.typing import ArrayLike

from . import _gensim, _native, _spacy
from ._arguments import Among, Floats, Path, Paths, Texts, floats, path_list, text_list
from ._learner import Learner
from ._lexicon import Lexicon
from ._results import Learned, Neighbour, Sentence, neighbour_list, result


class Space:
    """Words and their vectors: a `.wug` file, mapped, or by default the built-in English space.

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
        named = {
            "vectors": vectors,
            "output_vectors": output_vectors,
            "cbow_input": cbow_input,
            "cbow_output": cbow_output,
        }
        tables = [
            None if table is None else floats(name, table, (len(words), None))
            for name, table in named.items()
        ]
        counted = None if counts is None else list(counts)
        return cls._made(_native.Space.from_tables(words, tables, counted))

    @classmethod
    def from_gensim(cls, model: Any) -> Space:
        """From gensim 4's KeyedVectors, or a Word2Vec or FastText with its output weights."""
        vectors = getattr(model, "wv", model)
        words = vectors.index_to_key
        output = getattr(model, "syn1neg", None)
        return cls.from_arrays(
            map(str, words),
            vectors.vectors,
            counts=_gensim.counts_of(vectors),
            output_vectors=None if output is None else _gensim.padded(output, len(words)),
        )

    @classmethod
    def from_spacy(cls, source: Any) -> Space:
        """From the word vectors of a spaCy pipeline or Vocab."""
        return cls.from_arrays(*_spacy.words_and_vectors(source))

    @classmethod
    def from_file(cls, path: Path, *, encoding: str = "f32", **settings: Any) -> Space:
        """`wug import`: a file of vectors, or a model's folder. `settings` are its other flags."""
        return cls._made(_native.Space.from_file(path, encoding, settings))

    @classmethod
    def train(
        cls, corpus: Paths, *, model: Literal["both", "skip-gram", "cbow"] = "both", **settings: Any
    ) -> Space:
        """`wug train`. `settings` include `dimensions`, `epochs`, `min_count` and `seed`."""
        return cls._made(_native.Space.train(path_list(corpus), model, settings))

    def fit(self, corpus: Paths, method: str = "wug", **settings: Any) -> Space:
        """`wug fit`: a copy with the method's model. `settings` include `exclude` and `units`."""
        return self._made(self._native.fit(path_list(corpus), method, settings))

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
        settings["corpus"] = path_list(corpus)
        return self._made(self._native.prune(budget, text_list(methods), encoding, settings))

    def save(self, path: Path) -> None:
        """Writes a `.wug` file, replacing any atomically. The space then pickles by that path."""
        self._native.save(path)
        self.path = os.path.abspath(path)

    def export(self, path: Path, *, lexicon: Lexicon | None = None) -> None:
        """Writes word2vec's text format, or its binary one for a name in `.bin`."""
        for warning in self._native.export(path, (lexicon or Lexicon(self))._native):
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
        return self._native.words(), self._native.vectors()

    def near(
        self,
        query: str | ArrayLike,
        top: int = 10,
        *,
        lexicon: Lexicon | None = None,
        among: Among = "all",
    ) -> list[Neighbour]:
        """The neighbours of a word or a vector, among the space's words and the lexicon's.

        `among` keeps them to the `"known"` words of the space or the `"learned"` of the lexicon.
        """
        words = (lexicon or Lexicon(self))._native
        if isinstance(query, str):
            return neighbour_list(self._native.near_word(query, top, words, among))
        vector = floats("the vector", query, (self.dimensions,))
        return neighbour_list(self._native.near_vector(vector, "", top, words, among))

    def near_each(self, vectors: ArrayLike, top: int = 10) -> list[list[Neighbour]]:
        """The space's words nearest to each row. It is exact, and much quicker than a loop."""
        rows = floats("vectors", vectors, (None, self.dimensions))
        return [neighbour_list(found) for found in self._native.near_each(rows, top)]

    def informativeness(
        self, word: str, text: str, *, cwi: Literal["exact", "fast"] = "exact"
    ) -> Sentence:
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
        self,
        words: Mapping[str, Texts] | Sequence[tuple[str, Texts]],
        *,
        lexicon: Lexicon | None = None,
        **settings: Any,
    ) -> list[Learned | None]:
        """`Learner(self, **settings).learn_batch(...)`."""
        return self._learner(settings).learn_batch(words, lexicon=lexicon)

    def evaluate(
        self, benchmark: Literal["nonce", "chimera", "crw", "men"], path: Paths, **settings: Any
    ) -> dict[str, Any]:
        """`Learner(self, **settings).evaluate(...)`."""
        return self._learner(settings).evaluate(benchmark, path)
