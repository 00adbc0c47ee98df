import multiprocessing
import pickle

import numpy as np
import pytest
import spacy
import wug
from distributed import Client, LocalCluster
from gensim.models import FastText, KeyedVectors, Word2Vec


def test_words_go_from_gensim_and_back(sentences, topics):
    model = Word2Vec(sentences, vector_size=20, sg=1, sample=0, workers=1)
    space = wug.Space.from_gensim(model)
    np.testing.assert_array_equal(space["cat"], model.wv["cat"])
    assert space.info()["tokens"] == 900 * 9
    lexicon = wug.Lexicon(space)
    learned = space.learn("zorp", "cat zorp dog fox", method="n2v-cwi-alpha", lexicon=lexicon)
    model.wv.most_similar("cat")
    for vectors in (lexicon.to_gensim(model.wv), lexicon.to_gensim()):
        [(word, cosine)] = vectors.most_similar("zorp", topn=1)
        assert (
            word in topics[0] and (word, pytest.approx(cosine, abs=1e-5)) == learned.neighbours[0]
        )
    assert "zorp" in wug.Space.from_gensim(model.wv)
    with pytest.raises(ValueError, match="7 dimensions"):
        lexicon.to_gensim(KeyedVectors(7))


@pytest.mark.parametrize("whole", [False, True])
@pytest.mark.parametrize(
    ("kind", "settings"), [(Word2Vec, {}), (Word2Vec, {"hs": 1}), (FastText, {"bucket": 500})]
)
def test_a_gensim_model_with_new_words_loads_and_trains(sentences, tmp_path, kind, settings, whole):
    model = kind(sentences, vector_size=20, sg=1, workers=1, epochs=1, **settings)
    lexicon = wug.Lexicon(wug.Space.from_gensim(model))
    for word in ["zorp", "otter"]:
        lexicon.space.learn(word, "cat ___ dog fox", lexicon=lexicon)
    lexicon.to_gensim(model if whole else model.wv)
    model.save(str(tmp_path / "model"))

    model = kind.load(str(tmp_path / "model"))
    for word in lexicon:
        np.testing.assert_allclose(model.wv[word], lexicon[word].vector, atol=1e-5)
    again = wug.Space.from_gensim(model)
    assert "zorp" in again and again.info()["tokens"] == 900 * 9 + 1
    model.train([["zorp", "cat", "bread", "soup"]] * 500, total_examples=500, epochs=1)
    if kind is Word2Vec:
        is_refined = not np.array_equal(model.wv["zorp"], lexicon["zorp"].vector)
        assert is_refined == (whole and not model.hs)


def test_gensim_vectors_without_counts_get_estimated_ones(toy, tmp_path):
    toy.export(tmp_path / "vectors.txt")
    space = wug.Space.from_gensim(KeyedVectors.load_word2vec_format(tmp_path / "vectors.txt"))
    assert space.info()["tokens"] is None and list(space) == list(toy)


def test_words_go_into_spacy(toy):
    lexicon, nlp = wug.Lexicon(toy), spacy.blank("en")
    zorp = toy.learn("zorp", "cat zorp dog", lexicon=lexicon)
    lexicon.to_spacy(nlp.vocab)
    nlp.vocab.vectors.add("hound", row=nlp.vocab.vectors.find(key="dog"))
    dog = toy.learn("dog", "bread dog soup", lexicon=lexicon)
    lexicon.to_spacy(nlp.vocab)
    expected = [zorp.vector, toy["cat"], dog.vector, toy["dog"]]
    np.testing.assert_array_equal([token.vector for token in nlp("zorp cat dog hound")], expected)


def test_spacy_vectors_make_a_space_with_sharers_of_a_row_last():
    nlp = spacy.blank("en")
    with pytest.raises(ValueError, match="no word vectors"):
        wug.Space.from_spacy(nlp)
    for word, vector in [("the", [1, 0]), ("Dog", [0, 1])]:
        nlp.vocab.set_vector(word, np.float32(vector))
    nlp.vocab.vectors.add(nlp.vocab.strings.add("thy"), row=0)
    for source in [nlp, nlp.vocab]:
        words, vectors = wug.Space.from_spacy(source).to_arrays()
        assert (words, vectors.tolist()) == (["the", "Dog", "thy"], [[1, 0], [0, 1], [1, 0]])


def test_a_lexicon_is_written_for_people_and_search_engines(toy, tmp_path):
    lexicon = wug.Lexicon(toy)
    lexicon.teach("zorp", "otter")
    toy.learn("blick", "soup blick rice", lexicon=lexicon)
    assert lexicon.write_report(tmp_path / "out") == 2
    assert "soup blick rice" in (tmp_path / "out").read_text("utf-8")
    assert lexicon.write_glossary(tmp_path / "csv", min_count=2) == 1
    assert lexicon.write_synonyms(tmp_path / "txt", min_confidence=1) == 1
    assert (tmp_path / "txt").read_text("utf-8").endswith("zorp => zorp, otter\n")


def test_a_space_pickles_by_path(toy, tmp_path):
    assert len(pickle.dumps(toy)) < 500 and len(pickle.loads(pickle.dumps(wug.Space()))) > 30_000
    learner = pickle.loads(pickle.dumps(wug.Learner(toy, "sum", center=True)))
    learned = pickle.loads(pickle.dumps(learner.learn("x", "x cat")))
    assert learned.neighbours == toy.learn("x", "x cat", method="sum", center=True).neighbours
    made = wug.Space.from_arrays(["a"], [[1.0]])
    with pytest.raises(pickle.PicklingError, match="save"):
        pickle.dumps(made)
    made.save(tmp_path / "made.wug")
    stored = pickle.dumps(made)
    toy.prune(20_000, methods="bag").save(tmp_path / "made.wug")
    with pytest.raises(pickle.UnpicklingError, match="not the space that was pickled"):
        pickle.loads(stored)


SHARDS = [["cat zorp dog", "soup blick"], ["the zorp of fox", "once piano"], ["blick and rice"]]


def read_shard(space, lines):
    lexicon = wug.Lexicon(space)
    lexicon.read_text(lines)
    return lexicon


def check_merged(space, lexicons):
    merged = wug.Lexicon(space).merge(*lexicons, min_count=2)
    whole = read_shard(space, sum(SHARDS, []))
    assert sorted(merged) == ["blick", "zorp"]
    for word in merged:
        np.testing.assert_allclose(merged[word].vector, whole[word].vector, atol=1e-5)


def test_dask_workers_read_shards_that_merge(toy):
    def read(space, lines):
        lexicon = wug.Lexicon(space)
        lexicon.read_text(lines)
        return lexicon

    shape = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": None}
    with LocalCluster(host="127.0.0.1", **shape) as cluster, Client(cluster) as client:
        check_merged(toy, client.gather([client.submit(read, toy, shard) for shard in SHARDS]))


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="needs fork")
def test_forked_workers_do_not_wait_for_their_parents_threads(toy):
    with multiprocessing.get_context("fork").Pool(2) as pool:
        check_merged(toy, pool.starmap_async(read_shard, [(toy, s) for s in SHARDS]).get(120))
