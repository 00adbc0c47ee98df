"""Teaching and listening."""

import pickle

import numpy as np
import pytest
import wug

BARKED = "My zorp barked at the postman."


@pytest.fixture
def lexicon():
    return wug.Lexicon(wug.Space())


def test_a_meaning_outlasts_sentences_merges_and_files(lexicon, tmp_path):
    assert lexicon.teach("zorp", "Heater").guesses == [("heater", 1.0)]
    [heard] = lexicon.listen(BARKED)
    assert (heard.meaning, heard.confidence) == ("heater", 1.0)
    lexicon.teach("mouse", "living room")
    lexicon.save(tmp_path / "words.lex")

    opened = pickle.loads(pickle.dumps(wug.Lexicon(lexicon.space, tmp_path / "words.lex")))
    merged = wug.Lexicon(lexicon.space).merge(opened, min_count=5)
    assert [merged[word].meaning for word in merged] == ["heater", "living room"]
    np.testing.assert_allclose(merged["zorp"].vector, lexicon.space["heater"], atol=1e-6)


def test_a_guess_is_ruled_out_and_let_back(lexicon):
    [before] = lexicon.listen(BARKED)
    wrong = before.guesses[0].word
    after = lexicon.rule_out("zorp", wrong)
    assert after.ruled_out == lexicon["zorp"].ruled_out == [wrong]
    assert after.guesses and wrong not in dict(after.guesses)

    lexicon.unteach("zorp", wrong)
    assert lexicon.show("zorp").guesses == before.guesses
    with pytest.raises(KeyError):
        lexicon.unteach("zorp")


def test_only_words_with_a_vector_are_handed_on(lexicon, tmp_path):
    lexicon.rule_out("zorp", "dog")
    lexicon.teach("mouse", "keyboard")
    words, rows = lexicon.to_arrays()
    assert words == ["mouse"] and len(rows) == 1

    lexicon.space.export(tmp_path / "vectors.bin", lexicon=lexicon)
    exported = wug.Space.from_file(tmp_path / "vectors.bin")
    assert "zorp" not in exported
    np.testing.assert_allclose(exported["mouse"], exported["keyboard"], atol=1e-5)


def test_an_unknown_meaning_changes_nothing(lexicon):
    with pytest.raises(KeyError, match="snarfle"):
        lexicon.teach("zorp", "the snarfle")
    assert len(lexicon) == 0


def test_a_dry_run_stores_nothing(lexicon):
    said = ["switch on the gloop at 7pm", "snarfle"]
    with pytest.warns(UserWarning, match="snarfle"):
        [dry] = lexicon.listen(said, dry_run=True)
    assert dry.word == "gloop" and len(lexicon) == 0
    assert lexicon.listen(said[0])[0].guesses == dry.guesses
    assert list(lexicon) == ["gloop"]
