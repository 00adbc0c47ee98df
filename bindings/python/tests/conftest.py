import random

import pytest
import wug

TOPICS = [
    "cat dog fox hare wolf mouse otter badger".split(),
    "bread soup cheese butter rice onion pepper café".split(),
    "piano violin flute drum harp cello horn organ".split(),
]


@pytest.fixture(scope="session")
def topics():
    return TOPICS


@pytest.fixture(scope="session")
def sentences():
    """Each mixes the words of one topic with a few that belong to none."""
    draw = random.Random(1)
    return [draw.choices(TOPICS[n % 3] + ["the", "a", "and", "of"], k=9) for n in range(900)]


@pytest.fixture(scope="session")
def corpus(sentences, tmp_path_factory):
    path = tmp_path_factory.mktemp("corpus") / "toy.txt"
    path.write_text("\n".join(map(" ".join, sentences)), encoding="utf-8")
    return path


@pytest.fixture(scope="session")
def toy(corpus):
    space = wug.Space.train(corpus, dimensions=20, sample=0)
    space = space.fit(corpus, units=16, train_words=3000)
    space.save(corpus.with_suffix(".wug"))
    return space
