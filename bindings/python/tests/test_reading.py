import random
from pathlib import Path

import numpy as np
import pytest
import wug
from distributed import Client, LocalCluster

# Small, so that thousands of words are quick to learn even in an unoptimised build.
SPACE = Path(__file__).parents[3] / "firmware/spaces/english-160k.wug"


def themed_lines(space, words):
    """Sentences in which each made-up word keeps the company of one group of known words."""
    chance = random.Random(1)
    centres = space.to_arrays()[1][300:2220:8]
    groups = [[found.word for found in near] for near in space.near_each(centres, 24)]
    lines = []
    for number in [*range(words), *list(range(10)) * 19]:
        name = "q{}u{}o{}q".format(
            *("bcdfghjklmnpqrtvwxzy"[number // at % 20] for at in (1, 20, 400))
        )
        company = chance.choices(groups[number % len(groups)], k=8)
        lines.append(", ".join([*company[:4], name, *company[4:]]))
    chance.shuffle(lines)
    return lines


def by_word(lexicon):
    words, vectors = lexicon.to_arrays()
    return sorted(words), vectors[np.argsort(words)]


def test_words_learned_from_each_other_merge_across_dask_workers():
    def read(space, lines):
        lexicon = wug.Lexicon(space)
        lexicon.read_text(lines)
        return lexicon

    space = wug.Space(SPACE)
    lines = themed_lines(space, 3500)
    shards = [lines[:200], lines[150:3500], lines[3500:]]
    shape = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": None}
    with LocalCluster(host="127.0.0.1", **shape) as cluster, Client(cluster) as client:
        parts = client.gather([client.submit(read, space, shard) for shard in shards])

    words, vectors = by_word(wug.Lexicon(space).merge(*parts))
    expected_words, expected = by_word(read(space, lines))
    assert words == expected_words and len(words) == 3500
    assert np.array_equal(vectors, expected)
    # The first shard has all of this word's sentences, so only the other words can have moved it.
    word = next(word for word in parts[0] if not any(word in part for part in parts[1:]))
    assert not np.allclose(parts[0][word].vector, vectors[words.index(word)], atol=1e-3)


def test_a_folder_is_read_with_its_terms_and_says_what_it_passed_over(tmp_path):
    (tmp_path / "soup.html").write_text("<p>Boil the <b>zorp</b> in stock for 20min.</p>")
    (tmp_path / "scan.pdf").write_bytes(b"%PDF-1.7\n")
    lexicon = wug.Lexicon(wug.Space())
    with pytest.warns(UserWarning, match="scan.pdf"):
        reading = lexicon.read(tmp_path, terms=["stock"])
    assert by_word(lexicon)[0] == ["stock", "zorp"]
    assert reading["passed_over"] == [{"reason": "measure", "count": 1, "examples": ["20min"]}]
    assert reading["documents"] == 1 and lexicon.senses("zorp") == []
