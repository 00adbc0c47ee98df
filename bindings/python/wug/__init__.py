"""Learn what a new word means from as little as one sentence.

>>> import wug
>>> wug.Space().learn("zorp", "She played the zorp in a string quartet.").vector.ndim
1
"""

from ._lexicon import Labels, Lexicon
from ._native import __version__
from ._results import (
    Choice,
    Command,
    ContextWord,
    Entry,
    Guess,
    Learned,
    Matched,
    Neighbour,
    Picked,
    Sentence,
    Slot,
)
from ._space import Learner, Space, evaluate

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
