"""A researcher's own function on the benchmarks."""

import numpy as np
import pytest
import wug


@pytest.fixture
def data(tmp_path, topics):
    words = [(topic, word) for topic in topics for word in topic[:4]]
    lines = [f"{word}\t{topic[4]} {word} the {topic[5]} @@ ___ {topic[6]}" for topic, word in words]
    (tmp_path / "nonce").write_text("\n".join(lines))
    probes = f"{topics[0][0]},{topics[1][0]},{topics[2][0]}\t3,2,1"
    lines = [f"{word}1\t{word} ___ {topic[5]}\t{probes}" for topic, word in words]
    (tmp_path / "chimera").write_text("\n".join(lines))

    (tmp_path / "context").mkdir()
    for topic in topics:
        lines = [f"{word} {topic[6]} a {topics[0][6]}" for word in topic[:4]]
        (tmp_path / "context" / f"{topic[6]}.txt").write_text("\n".join(lines))
    pairs = [f"{word} {topic[6]} {n}" for n, (_, word) in enumerate(words) for topic in topics]
    (tmp_path / "crw").write_text("\n".join(pairs))
    return tmp_path


def summing(space):
    return lambda sentences: sum(space[w] for s in sentences for w in s.split() if w in space)


@pytest.mark.parametrize("benchmark", ["nonce", "chimera", "crw"])
def test_a_sum_in_python_ties_with_the_method_sum(toy, data, benchmark):
    score = wug.evaluate(summing(toy), benchmark, data / benchmark, space=toy, versus="sum")
    for part in score.get("counts", [score]):
        assert part["versus"] and all(abs(one["difference"]) < 2e-3 for one in part["versus"])


def test_the_word_is_given_only_when_asked_for(toy, data):
    seen = []
    wug.evaluate(lambda text: seen.append(text) or np.ones(20), "nonce", data / "nonce", space=toy)
    assert ["wolf ___ the mouse", "___ otter"] in seen
    score = wug.evaluate(lambda _, w: toy[w], "nonce", data / "nonce", space=toy, spelling=True)
    assert score["mrr"] == 1


def test_bad_vectors_and_exceptions_reach_the_caller(toy, data):
    for method, error, cause in [
        (lambda _: 1 / 0, ZeroDivisionError, "division"),
        (lambda _: [1, 2], ValueError, "has 2 dimensions, but the space has 20"),
        (lambda _: np.full(20, np.nan), ValueError, "not a number"),
        (lambda _: None, ValueError, "none of its 12 items"),
    ]:
        with pytest.raises(error, match=cause):
            wug.evaluate(method, "nonce", data / "nonce", space=toy)
