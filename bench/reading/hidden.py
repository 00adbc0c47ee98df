"""Text in which some of a space's words are renamed, and occur a set number of times."""

import lzma
import random
import re
import subprocess
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from gensim.models import KeyedVectors

WUG = Path(__file__).resolve().parents[2] / "target/release/wug"
COUNTS = (1, 4, 16, 64, 256)
WORDS_FOR_EACH_COUNT = 80
# The commonest words are function words, which nobody has to learn.
SKIPPED_ROWS = 300

# Every system gets scikit-learn and os.path whole.
WORD = re.compile(r"\w+(?:[-./=@:]+\w+)*")
ROLE = re.compile(r":[\w:]+:`[~!.]?([^`<]*)[^`]*`")
SENTENCE_END = re.compile(r"(?<=[a-z)][.?!]) (?=[A-Z])")


@dataclass
class Hidden:
    word: str
    alias: str
    count: int


def run(*command: object) -> str:
    """Returns what the command wrote to standard error."""
    words = [str(part) for part in command]
    return subprocess.run(words, check=True, capture_output=True, text=True).stderr


def exported(wug: Path, path: Path, *flags: object) -> KeyedVectors:
    run(wug, "export", "-o", path, *flags)
    return KeyedVectors.load_word2vec_format(path, binary=True)


def prose(source: Path, most_words: int) -> list[str]:
    """The distinct sentences of a text file, or of a folder of Sphinx sources, without most code."""
    sentences: dict[str, None] = {}
    words = 0
    for path in sorted(source.rglob("*.rst.txt")) if source.is_dir() else [source]:
        content = lzma.decompress(path.read_bytes()) if path.suffix == ".xz" else path.read_bytes()
        for paragraph in re.split(r"\n\s*\n" if source.is_dir() else "\n", content.decode()):
            text = re.sub(r"[`*]", "", ROLE.sub(r"\1", " ".join(paragraph.split())))
            letters = len(re.findall(r"[A-Za-z ]", text))
            if text.startswith(("..", ">>>")) or letters < 0.88 * len(text) or text.count(" ") < 4:
                continue
            sentences.update(dict.fromkeys(SENTENCE_END.split(text)))
            words += text.count(" ") + 1
            if words >= most_words:
                return list(sentences)
    return list(sentences)


def tokens(sentence: str) -> list[str]:
    return WORD.findall(sentence.lower())


def alias(chance: random.Random) -> str:
    """A name whose spelling says nothing."""
    return "".join(chance.choice("bdfgklmnprtvz") + chance.choice("aiou") for _ in range(4)) + "q"


def hide(
    sentences: list[str], known: list[str], seed: int, lifelike: bool = False
) -> tuple[list[str], list[Hidden]]:
    """Chooses words that occur up to four times too often, and deletes their other occurrences.

    If `lifelike`, a quarter keep those instead, as a term and its synonym may share a text, and a
    quarter are spelled like some other word.
    """
    chance = random.Random(seed)
    counts = Counter(word for sentence in sentences for word in tokens(sentence))
    eligible = [word for word in known[SKIPPED_ROWS:] if word.isalpha() and len(word) > 3]
    hidden = {}
    fates = {}
    for count in COUNTS:
        fitting = [word for word in eligible if count <= counts[word] < 4 * count]
        for word in chance.sample(fitting, min(WORDS_FOR_EACH_COUNT, len(fitting) // 3)):
            name = (
                chance.choice(eligible)[:-1] + "oq"
                if lifelike and chance.random() < 0.25
                else alias(chance)
            )
            other = word if lifelike and chance.random() < 0.25 else ""
            hidden[word] = Hidden(word, name, count)
            fates[word] = [name] * count + [other] * (counts[word] - count)
            chance.shuffle(fates[word])

    def rename(found: re.Match[str]) -> str:
        fate = fates.get(found[0].lower())
        return fate.pop() if fate else found[0]

    return [WORD.sub(rename, sentence) for sentence in sentences], list(hidden.values())
