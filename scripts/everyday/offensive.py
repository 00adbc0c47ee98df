"""The slurs and obscenities that the shipped spaces leave out, so that none is ever a guess."""

import re
from collections import defaultdict

from definitions import Sense

MARKED = re.compile(
    r"ethnic slur|(offensive|derogatory|disparaging|obscene|vulgar)( slang)? (terms?|names?|words?)"
    r"|\((offensive|derogatory|obscene|vulgar)[^)]*\)"
)

# Model-labelled: those that the dictionary does not mark, or that it also gives harmless senses.
UNMARKED = """
nigger nigga nig negro negress darky darkie darkey mulatto quadroon octoroon pickaninny sambo coon
injun redskin squaw halfbreed chinaman chinamen chink jap gook coolie kaffir kafir hottentot dago
wop spic wetback greaser paki kike yid jewess sheeny gypsy gipsy gypsies gipsies blackamoor
faggot fag dyke tranny homo sodomite retard retarded spastic mongoloid midget cripple imbecile
whore slut bitch harlot hussy wench strumpet bastard cunt twat pussy cock prick tits
fuck fucking fucked fucker motherfucker shit shitty bullshit asshole arsehole wanker piss
"""


def offensive_words(senses: list[Sense]) -> set[str]:
    """Words of which most senses are marked as offensive, with their plurals."""
    marks: dict[str, list[bool]] = defaultdict(list)
    for sense in senses:
        if sense.word.isalpha():
            marks[sense.word.lower()].append(MARKED.search(sense.gloss) is not None)
    words = {word for word, marked in marks.items() if 2 * sum(marked) > len(marked)}
    words.update(UNMARKED.split())
    plurals = {word + ("es" if word.endswith(("o", "h", "s")) else "s") for word in words}
    plurals.update(word[:-1] + "ies" for word in words if word.endswith("y"))
    return words | plurals
