"""Picking and matching, and the home remote that is built on them."""

import re
import subprocess
import sys
from pathlib import Path

import pytest
import wug

ROOT = Path(__file__).parents[3]
REMOTE = ROOT / "examples/remote"
KINDS = {"room": ["kitchen", "hall", "bedroom"], "food": ["soup", "rice", "bread"]}
ATE = "We ate a bowl of zorp for lunch."


@pytest.fixture(scope="module")
def space():
    return wug.Space()


def test_pick_takes_examples_in_any_form_and_stores_nothing(space, tmp_path):
    pairs = [(label, word) for label, words in KINDS.items() for word in words]
    (tmp_path / "kinds.csv").write_text("".join(f"{label},{word}\r\n" for label, word in pairs))
    kinds = wug.Labels(space, "pick", KINDS)
    picked = kinds.pick("zorp", ATE)
    assert picked.labels[0].label == "food" and picked.guesses
    assert kinds.names == ["room", "food"] and len(kinds.lexicon) == 0

    for examples in [iter(pairs), tmp_path / "kinds.csv", str(tmp_path / "kinds.csv")]:
        assert wug.Labels(space, "pick", examples).pick("zorp", [ATE]) == picked
    assert wug.Labels(kinds.compile(), "pick").pick("zorp", ATE).labels[0].label == "food"
    assert wug.Labels(space, "pick", KINDS, threshold=1).pick("zorp", "I saw a zorp").label is None


def test_labels_follow_their_lexicon(space):
    lexicon = wug.Lexicon(space)
    kinds = wug.Labels(space, "pick", KINDS, lexicon=lexicon)
    actions = wug.Labels(space, "match", REMOTE / "actions.tsv", lexicon=lexicon)
    assert actions.match("turn off the zorp").unknown == ["zorp"]
    with pytest.raises(KeyError):
        kinds.pick("zorp")

    lexicon.teach("zorp", "kitchen")
    assert kinds.pick("zorp", ATE).label == "room"
    assert actions.match("turn off the zorp").labels == actions.match("turn off the kitchen").labels


def test_a_request_gives_its_commands_and_slots_or_a_reason(space):
    examples = {"heat": "set the [hall](room) to [20](number) degrees", "off": "turn it all off"}
    actions = wug.Labels(space, "match", examples, things={"room:café": "café"})
    matched = actions.match("set the café to nineteen degrees")
    assert matched.label == "heat" and matched.reason is None
    assert matched.slots == [
        wug.Slot("room", "café", "café", (8, 12), []),
        wug.Slot("number", "19", "nineteen", (16, 24), []),
    ]

    both = wug.Labels(actions.compile(), "match").match("turn it off and set the café to 5 degrees")
    assert both.reason == "several"
    assert [(one.label, len(one.slots)) for one in both.commands] == [("off", 0), ("heat", 2)]
    assert actions.match("don't turn it all off").reason == "negated"
    with pytest.raises(ValueError, match="slot:value"):
        wug.Labels(space, "match", examples, things={"hall": "hall"})


def test_bad_labels_are_refused(space, tmp_path):
    for task, examples, cause in [
        ("pick", {}, "labels"),
        ("pick", {"room": ["hall"], "food": []}, "no example"),
        ("pick", {"room": "hall", "food": "snarfle"}, "food"),
        ("pick", None, "no labels for pick"),
        ("choose", KINDS, "task"),
    ]:
        with pytest.raises(ValueError, match=cause):
            wug.Labels(space, task, examples)
    with pytest.raises(FileNotFoundError):
        wug.Labels(space, "pick", tmp_path / "absent.tsv")
    with pytest.raises(ValueError, match="for pick"):
        wug.Labels(space, "pick", KINDS).match("turn it on")
    with pytest.warns(UserWarning, match="snarfle"):
        wug.Labels(space, "pick", {"room": ["hall", "snarfle"], "food": "soup"})


def until_a_power_cut(memory, *lines):
    """The remote's replies. It is killed after the last, so it has no chance to tidy up."""
    command = [sys.executable, REMOTE / "remote.py", memory]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, text=True, **pipes) as remote:
        print(*lines, sep="\n", file=remote.stdin, flush=True)
        replies = [remote.stdout.readline().strip() for _ in lines]
        remote.kill()
    return replies


@pytest.mark.parametrize("room", ["gloop", "blick"])
def test_the_remote_asks_is_corrected_loses_power_and_obeys(room, tmp_path):
    memory = tmp_path / "words.lex"
    request = f"turn on the light in the {room}"
    asked, refused, noted = until_a_power_cut(
        memory, request, f"{room} means snarfle", f"{room} means living room"
    )
    assert re.fullmatch(rf"Which room is {room}\? Is it the \w+\?", asked)
    assert refused.startswith('Sorry: unknown word "snarfle"')
    assert noted == f"Noted: {room} means living room."

    assert until_a_power_cut(memory, request, f"don't {request}") == [
        "OK: lights_on room=lounge.",
        "Nothing done: negated.",
    ]
