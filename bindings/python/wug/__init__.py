"""Learn what a new word means from as little as one sentence.

>>> import wug
>>> wug.Space().learn("zorp", "She played the zorp in a string quartet.").vector.ndim
1
"""

from ._evaluate import evaluate
from ._labels import Choice, Command, Labels, Matched, Picked, Slot
from ._learner import Learner
from ._lexicon import Lexicon
from ._native import __version__
from ._results import ContextWord, Entry, Guess, Learned, Neighbour, Sentence
from ._space import Space

__all__ = [
    "Choice",
    "Command",
    "ContextWord",
    "Entry",
    "Guess",
    "Labels",
    "Learned",
    "Learner",
    "Lexicon",
    "Matched",
    "Neighbour",
    "Picked",
    "Sentence",
    "Slot",
    "Space",
    "__version__",
    "evaluate",
]
