import doctest
import os
import re
import threading
import unicodedata
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
import wug


def test_the_built_in_space_learns_a_word():
    space = wug.Space()
    learned = space.learn("Zorp", "She played the zorp in a string quartet.")
    assert (learned.word, learned.method) == ("zorp", "wug")
    assert learned.vector.dtype == np.float32 and learned.vector.shape == (space.dimensions,)
    assert {"violin", "cello", "viola"} & {word for word, _ in learned.neighbours}
    assert 0 < learned.confidence < 1


def test_the_documented_examples_run(tmp_path, monkeypatch):
    assert doctest.testmod(wug) == (0, 2)
    page = (Path(__file__).parents[3] / "docs/python.md").read_text(encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    exec(re.findall(r"```python\n(.*?)```", page, re.S)[0], {})
    assert len(wug.Lexicon(wug.Space(), "words.lex")) == 3


def test_sum_is_the_sum_of_the_vectors(toy):
    learned = toy.learn("x", ["The x, cat", "dog ___ qq"], method="sum")
    np.testing.assert_allclose(learned.vector, toy["the"] + toy["cat"] + toy["dog"], atol=1e-5)
    assert learned.confidence is None and learned.sentences[1].unknown == ["qq"]


def test_a_batch_is_each_word_alone_and_survives_a_bad_one(toy):
    lessons = {"x": "cat x dog", "y": "no such word", "z": ["soup z", "z and bread"]}
    with pytest.warns(UserWarning, match="'y' was not learned: sentence 1 does not hold"):
        x, y, z = toy.learn_batch(lessons)
    assert y is None
    for learned in (x, z):
        alone = toy.learn(learned.word, lessons[learned.word])
        np.testing.assert_array_equal(learned.vector, alone.vector)


def test_neighbours_are_those_of_numpy(toy):
    words, table = toy.to_arrays()
    units = table / np.linalg.norm(table, axis=1, keepdims=True)
    queries = np.asfortranarray(np.random.default_rng(0).normal(size=(4, 20)))
    expected = [[words[row] for row in np.argsort(-units @ query)[:3]] for query in queries]
    assert [[word for word, _ in found] for found in toy.near_each(queries, 3)] == expected
    assert [found.word for found in toy.near(queries[0], 3)] == expected[0]
    assert "cat" not in dict(toy.near("Cat", 100)) and list(toy) == words


def test_informativeness_is_that_of_numpy():
    inputs, outputs = np.random.default_rng(0).normal(size=(2, 5, 8))
    space = wug.Space.from_arrays("abcde", inputs, output_vectors=outputs)

    def ci(rows):
        odds = np.exp(outputs @ inputs[rows].mean(axis=0))
        return 1 + (odds / odds.sum()) @ np.log(odds / odds.sum()) / np.log(5)

    report = space.informativeness("x", "a x b c")
    assert report.ci == pytest.approx(ci([0, 1, 2]), abs=1e-5)
    assert report.context[0].cwi == pytest.approx(ci([0, 1, 2]) - ci([1, 2]), abs=1e-5)


def test_a_notebook_shades_the_sentence_and_keeps_markup_as_text(toy):
    text = unicodedata.normalize("NFD", "🐈 <img src=y> Café <b> & Cat")
    learned = toy.learn("<b>", text, method="bag")
    [sentence] = learned.sentences
    assert [sentence.text[slice(*word.span)] for word in sentence.context] == ["Café", "Cat"]
    page = learned._repr_html_()
    assert "<b>&lt;b&gt;</b>" in page and "&lt;img src=y&gt;" in page and "<img" not in page
    assert page.count("<span") == 2 and "0.80)" in page


def test_a_lexicon_refines_saves_and_forgets(toy, tmp_path):
    lexicon = wug.Lexicon(toy)
    for text in ("cat x dog", "the x of fox"):
        toy.learn("x", text, lexicon=lexicon)
    lexicon.save(tmp_path / "words.lex")
    entry = wug.Lexicon(toy, tmp_path / "words.lex")["X"]
    assert entry.sentences == 2
    at_once = toy.learn("x", ["cat x dog", "the x of fox"])
    np.testing.assert_allclose(entry.vector, at_once.vector, atol=1e-5)
    assert toy.near(entry.vector, 1, lexicon=lexicon)[0].word == "x"
    del lexicon["x"]
    assert "x" not in lexicon and not lexicon


def test_threads_share_a_lexicon(toy):
    lexicon = wug.Lexicon(toy)
    with ThreadPoolExecutor(4) as pool:
        list(
            pool.map(lambda n: toy.learn(f"w{n % 5}", f"cat ___ {n}", lexicon=lexicon), range(100))
        )
    assert [lexicon[word].sentences for word in lexicon] == [20] * 5


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs a named pipe")
def test_python_runs_while_wug_works(tmp_path):
    # wug waits on the pipe, which only this interpreter can fill.
    os.mkfifo(pipe := tmp_path / "vectors")
    writer = threading.Timer(0.2, pipe.write_text, ["cat 1 0\ndog 0 1\n"])
    writer.start()
    assert list(wug.Space.from_file(pipe)) == ["cat", "dog"]


def test_evaluation_gives_the_commands_keys(toy, tmp_path):
    (path := tmp_path / "nonce.txt").write_text("cat\t___ dog fox\nsoup\t___ bread rice\n")
    score = wug.Learner(toy, "sum").evaluate("nonce", path, versus=wug.Learner(toy, "bag"))
    assert score["items"] == 2 and score["median_rank"] <= 8 and score["versus"]
    assert toy.evaluate("nonce", path, method="sum")["ranks"] == score["ranks"]


def test_pruning_and_exporting(toy, tmp_path):
    small = toy.prune(20_000, methods="bag", words=10, keep=["harp"])
    assert "harp" in small and len(small) <= 11
    small.export(tmp_path / "vectors.bin")
    np.testing.assert_array_equal(
        wug.Space.from_file(tmp_path / "vectors.bin")["harp"], small["harp"]
    )


@pytest.mark.parametrize(
    ("call", "kind", "message"),
    [
        (lambda toy: wug.Space("absent.wug"), FileNotFoundError, "absent.wug"),
        (lambda toy: wug.Space(__file__), ValueError, "not a wug space"),
        (lambda toy: toy.near("violn"), KeyError, "did you mean violin"),
        (lambda toy: toy["violn"], KeyError, "violn"),
        (lambda toy: toy.near([1, 2]), ValueError, r"shape \(2,\), not \(20\)"),
        (lambda toy: toy.near([np.nan] * 20), ValueError, "not a finite number"),
        (lambda toy: toy.learn("x", "cat dog"), ValueError, "does not hold"),
        (lambda toy: toy.learn("x", "x cat", method="guess"), ValueError, "choose from sum"),
        (lambda toy: toy.learn("x", "x cat", centre=True), TypeError, "choose from center"),
        (lambda toy: toy.learn("x", "x cat", lambda_=-1), ValueError, "lambda must be above 0"),
        (
            lambda toy: toy.learn("x", "x a", lexicon=wug.Lexicon(wug.Space())),
            ValueError,
            "another",
        ),
        (lambda toy: wug.Space.from_arrays(["a"], np.ones((2, 3))), ValueError, "shape"),
    ],
)
def test_errors_are_ordinary_exceptions(toy, call, kind, message):
    with pytest.raises(kind, match=message):
        call(toy)
