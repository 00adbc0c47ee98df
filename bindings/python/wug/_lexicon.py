"""Learned words, their way into other tools, and an application's labels for them."""

from __future__ import annotations

import os
import tempfile
import warnings
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Literal, TypeAlias

from . import _native, _tools
from ._results import Entry, Floats, Learned, Matched, Picked, learned, result
from ._space import Learner, Path, Paths, Space, Texts, listed

Examples: TypeAlias = Path | Mapping[str, Texts] | Iterable[tuple[str, str]]


class Lexicon:
    """The words learned in one space: none, or those of a file. Threads may share it."""

    def __init__(self, space: Space, path: Path | None = None) -> None:
        self.space = space
        self._native = _native.Lexicon(space._native, path)

    def __reduce__(self) -> tuple[Any, ...]:
        return Lexicon, (self.space,), self._native.to_bytes()

    def __setstate__(self, stored: bytes) -> None:
        self._native.restore(stored)

    def __repr__(self) -> str:
        return f"<wug.Lexicon of {len(self)} words>"

    def __len__(self) -> int:
        return len(self._native)

    def __iter__(self) -> Iterator[str]:
        return iter(self._native.words())

    def __contains__(self, word: str) -> bool:
        return word in self._native

    def __getitem__(self, word: str) -> Entry:
        return Entry(*_found(self._native.entry(word), word))

    def __delitem__(self, word: str) -> None:
        self.forget(word)

    def show(self, word: str) -> Learned:
        """The word with its guesses, and with the sentences that were kept."""
        [report] = _found(self._native.show([word]), word)
        if not report["current"]:
            warnings.warn(f"another network learned {word!r}: migrate the lexicon", stacklevel=2)
        return learned(report, self.space._native, self._native)

    def senses(self, word: str) -> list[dict[str, Any]]:
        """The `guesses` and `sentences` of each sense of the word, or none if it has only one."""
        [report] = _found(self._native.show([word]), word)
        return list(report["senses"])

    def teach(self, word: str, meaning: str) -> Learned:
        """Says that `word` means `meaning`: a known or learned word, or a few.

        It holds whatever the word's sentences say, and also for a word that the space knows. If the
        meaning has an unknown word, it raises KeyError and changes nothing.
        """
        self._native.teach(word, meaning)
        return self.show(word)

    def rule_out(self, word: str, meaning: str) -> Learned:
        """Says that `word` does not mean `meaning`, and gives the guesses that are left."""
        self._native.rule_out(word, meaning)
        return self.show(word)

    def unteach(self, word: str, meaning: str | None = None) -> None:
        """Takes back what was said of one meaning, or else all that `word` was taught.

        If there is nothing to take back, it raises KeyError.
        """
        _found(self._native.unteach(word, meaning), meaning or word)

    def listen(
        self,
        utterances: Texts,
        *,
        dry_run: bool = False,
        spelling: bool = True,
        keep_sentences: int | None = None,
    ) -> list[Learned]:
        """Finds the words of `utterances` that the space lacks, and learns or refines each.

        A dry run gives the same answer, and leaves the lexicon as it is. A warning names the words
        that could not be learned.
        """
        learner = Learner(self.space, spelling=spelling, keep_sentences=keep_sentences)
        report = learner._native.listen(self._native, listed(utterances), dry_run)
        _warn(report["unlearned"], "had no known word as context, or came from another method")
        return [learned(one, self.space._native, self._native) for one in report["words"]]

    def forget(self, words: Texts, *, sentence: str | None = None) -> None:
        """Removes a word, or many at once. With `sentence`, one word loses only that.

        If a word or the sentence is not there, it raises KeyError and removes nothing.
        """
        words = listed(words)
        if sentence is not None and len(words) != 1:
            raise ValueError("a sentence is forgotten for one word")
        for word in words:
            _found(word in self, word)
        if sentence is None:
            self._native.forget(words)
        else:
            _found(self._native.forget_sentence(words[0], sentence), sentence)

    def migrate(self, space: Space) -> Lexicon:
        """A new lexicon in `space`, with each word learned again from its sentences.

        A warning names the words that could not be moved, which this lexicon still has.
        """
        moved = Lexicon(space)
        report = self._native.migrate(moved._native)
        if left := report["left_behind"]:
            _warn([one["word"] for one in left], "had to be left behind", f": {left[0]['cause']}")
        _warn(report["partly"], "had only some sentences kept to be learned again from")
        _warn(report["stale"], "had no sentences, and so kept another network's vector")
        return moved

    def save(self, path: Path) -> None:
        """Writes the file that `wug --lexicon` reads, replacing any atomically."""
        self._native.save(path)

    def read(
        self,
        files: Paths,
        *,
        spelling: bool = True,
        mlm: Path | None = None,
        keep_sentences: int | None = None,
        terms: Texts = (),
        format: str | None = None,
        field: str | None = None,
        **settings: Any,
    ) -> dict[str, Any]:
        """Learns the words and terms of some documents that the space lacks, as `wug read` does.

        `files` may name folders. `terms` are words and phrases to learn whatever they look like.
        `format` and `field` are the command's, and `mlm` and `keep_sentences` are `Learner`'s.
        `settings` are `min_count`, `max_words`, `wrapped`, `phrases`, `other_senses` and `thorough`.
        """
        learner = Learner(self.space, spelling=spelling, mlm=mlm, keep_sentences=keep_sentences)
        settings["terms"] = listed(terms)
        report = learner._native.read(self._native, listed(files), format, field, settings)
        reading, documents, passed_over, notices = report
        for notice in notices:
            warnings.warn(notice, stacklevel=2)
        return {**reading, "documents": documents, "documents_passed_over": passed_over}

    def read_text(self, text: Texts, **settings: Any) -> dict[str, Any]:
        """`read` for a string, or for lines from any iterable."""
        with tempfile.TemporaryDirectory() as folder:
            path = os.path.join(folder, "text")
            with open(path, "w", encoding="utf-8") as file:
                for line in [text] if isinstance(text, str) else text:
                    print(line.removesuffix("\n"), file=file)
            return self.read(path, **{"format": "text", **settings})

    def merge(self, *others: Lexicon, min_count: int = 1) -> Lexicon:
        """Adds the words of `others`, then drops those in under `min_count` sentences all told.

        Returns this lexicon. Words learned by `wug` or `bag` become what one reading would give.
        Taught words always stay.
        """
        stay = ": the entries with more sentences stay"
        for other in others:
            clashes = self._native.merge(other._native)
            _warn(clashes, "came from methods or models that cannot be combined", stay)
        self._native.drop_rare(min_count)
        return self

    def to_arrays(self) -> tuple[list[str], Floats]:
        """The words, and a row for each. One that has only had meanings ruled out has none."""
        words, rows = self._native.arrays()
        return words, rows.reshape(-1, self.space.dimensions)

    def to_gensim(self, vectors: Any = None) -> Any:
        """Adds the words to gensim KeyedVectors or to a model, and returns that.

        `vectors` must be the ones that the space was made from. By default they are made from it.
        Given a model, and not its `wv`, further training refines the new words too.
        """
        if vectors is None:
            from gensim.models import KeyedVectors

            vectors = KeyedVectors(self.space.dimensions)
            vectors.add_vectors(*self.space.to_arrays())
        words, rows = self._fitting(vectors.vector_size)
        if words:
            _tools.add_to_gensim(vectors, words, rows)
        return vectors

    def to_spacy(self, vocab: Any) -> Any:
        """Adds the words to a spaCy Vocab, and returns it.

        Its vectors must be the ones that the space was made from. If it has none, it gets the
        space's too.
        """
        from spacy.vectors import Vectors

        if not vocab.vectors.size:
            known, table = self.space.to_arrays()
            keys = [vocab.strings.add(word) for word in known]
            vocab.vectors = Vectors(strings=vocab.strings, data=table, keys=keys)
        words, rows = self._fitting(vocab.vectors_length)
        # New rows, since other keys may share the row of a word that is replaced.
        first = vocab.vectors.shape[0]
        if words:
            vocab.vectors.resize((first + len(words), rows.shape[1]))
        for row, (word, vector) in enumerate(zip(words, rows), first):
            vocab.vectors.add(vocab.strings.add(word), vector=vector, row=row)
        return vocab

    def to_transformers(self, tokenizer: Any, model: Any, words: Texts | None = None) -> list[str]:
        """Adds the words, or only `words`, to a Hugging Face tokenizer and model, in place.

        Each embedding starts from those of the word's guesses, so any space will do. Returns the
        new tokens: the words and their other forms, less those that were one token already.
        """
        entries = [self[word] for word in (self if words is None else listed(words))]
        guesses = {}
        for entry, report in zip(entries, self._native.show([entry.word for entry in entries])):
            meanings: list[Any] = [(one["word"], one["probability"]) for one in report["guesses"]]
            if not meanings and entry.vector.any():
                meanings = self.space.near(entry.vector)
            guesses.update(dict.fromkeys([entry.word, *entry.forms], meanings))
        return _tools.add_tokens(tokenizer, model, guesses)

    def write_report(self, path: Path, **settings: Any) -> int:
        """`wug lexicon report`: one searchable HTML page. Returns how many words it has.

        `settings` are `min_count`, `min_confidence` and `top`, here and in the next two.
        """
        return int(self._native.review(path, "report", settings))

    def write_glossary(self, path: Path, **settings: Any) -> int:
        """`wug lexicon glossary`: CSV, with a row for each word."""
        return int(self._native.review(path, "glossary", settings))

    def write_synonyms(self, path: Path, **settings: Any) -> int:
        """`wug lexicon synonyms`: the surer guesses, for Solr, Elasticsearch or OpenSearch."""
        return int(self._native.review(path, "synonyms", settings))

    def _fitting(self, dimensions: int) -> tuple[list[str], Floats]:
        if dimensions != self.space.dimensions:
            own = f"the words were learned in a space of {self.space.dimensions}"
            raise ValueError(f"those vectors have {dimensions} dimensions, but {own}")
        return self.to_arrays()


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
        return result(Picked, self._native.pick(self.lexicon._native, word, listed(sentences)))

    def match(self, request: str) -> Matched:
        """What a whole request asks for."""
        return result(Matched, self._native.match_request(self.lexicon._native, request))

    def compile(self) -> Space:
        """A copy of the space that holds these labels, as `wug compile` makes."""
        return Space._made(self._native.compile())


def _source(examples: Examples | None) -> Path | list[tuple[str, str]] | None:
    if examples is None or isinstance(examples, str | os.PathLike):
        return examples
    if not isinstance(examples, Mapping):
        return [(label, text) for label, text in examples]
    groups = {label: listed(texts) for label, texts in examples.items()}
    if empty := [label for label, texts in groups.items() if not texts]:
        raise ValueError(f"the label {empty[0]!r} has no example")
    return [(label, text) for label, texts in groups.items() for text in texts]


def _found(answer: Any, key: str) -> Any:
    if not answer:
        raise KeyError(key)
    return answer


def _warn(words: list[str], what: str, why: str = "") -> None:
    if words:
        some = ", ".join(map(repr, words[:10]))
        count = "1 word" if len(words) == 1 else f"{len(words)} words"
        warnings.warn(f"{count} {what}, such as {some}{why}", stacklevel=3)
