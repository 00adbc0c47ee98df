import pickle

import numpy as np
import pytest
import wug

SENTENCES = ["the cat and zorp dog", "a zorp of fox", "wolf zorps and the hare"]


def lexicon_of(space, sentences, **settings):
    lexicon = wug.Lexicon(space)
    space.learn("zorp", sentences, lexicon=lexicon, **settings)
    return lexicon


def test_a_word_has_guesses_that_show_gives_again(toy):
    lexicon = wug.Lexicon(toy)
    learned = toy.learn("zorp", SENTENCES, lexicon=lexicon)
    shares = [guess.probability for guess in learned.guesses]
    assert shares and shares == sorted(shares, reverse=True) and sum(shares) <= 1.001
    assert "may mean" in learned._repr_html_()

    shown = lexicon.show("zorp")
    assert shown.guesses == learned.guesses and shown.neighbours == learned.neighbours
    assert sorted(sentence.text for sentence in shown.sentences) == sorted(SENTENCES)
    assert pickle.loads(pickle.dumps(shown)).guesses == learned.guesses
    with pytest.raises(KeyError):
        lexicon.show("blick")


def test_forgetting_a_sentence_or_many_words(toy):
    lexicon = lexicon_of(toy, SENTENCES)
    lexicon.forget("zorp", sentence=SENTENCES[0].upper())
    np.testing.assert_array_equal(lexicon["zorp"].vector, toy.learn("zorp", SENTENCES[1:]).vector)
    assert sorted(lexicon["zorp"].kept_sentences) == SENTENCES[1:]

    toy.learn("blick", "soup blick", lexicon=lexicon)
    with pytest.raises(KeyError):
        lexicon.forget("zorp", sentence=SENTENCES[0])
    with pytest.raises(KeyError):
        lexicon.forget(["zorp", "absent"])
    assert len(lexicon) == 2
    lexicon.forget(["zorp", "blick"])
    assert len(lexicon) == 0


def test_no_text_is_kept_on_request(toy):
    lexicon = lexicon_of(toy, SENTENCES, keep_sentences=0)
    lexicon.read_text(SENTENCES + ["the blick of soup"], keep_sentences=0)
    assert (lexicon["zorp"].sentences, lexicon["zorp"].forms) == (3, ["zorps"])
    assert b"of soup" not in pickle.dumps(lexicon) and b"of fox" not in pickle.dumps(lexicon)


def test_migrating_learns_again_and_names_what_it_leaves(toy):
    lexicon = lexicon_of(toy, SENTENCES)
    toy.learn("blick", "soup blick", lexicon=lexicon, keep_sentences=0)
    english = wug.Space()
    with pytest.warns(UserWarning, match="left behind, such as 'blick'"):
        moved = lexicon.migrate(english)
    assert list(moved) == ["zorp"] and list(lexicon) == ["zorp", "blick"]
    np.testing.assert_array_equal(moved["zorp"].vector, english.learn("zorp", SENTENCES).vector)


def test_a_search_keeps_to_known_or_learned_words(toy):
    lexicon = lexicon_of(toy, SENTENCES)
    assert [word for word, _ in toy.near("cat", lexicon=lexicon, among="learned")] == ["zorp"]
    assert toy.near("cat", 100, lexicon=lexicon, among="known") == toy.near("cat", 100)


def test_reading_takes_a_masked_model(toy, tmp_path):
    with pytest.raises((ValueError, OSError), match="config.json"):
        wug.Lexicon(toy).read_text("cat zorp", mlm=tmp_path)


def test_a_setting_that_the_method_ignores_gives_a_warning(toy):
    with pytest.warns(UserWarning, match="the method wug ignores min_alpha, window"):
        toy.learn("zorp", SENTENCES, window=3, min_alpha=0.1)
