"""A home remote that picks up a household's own words.

    python remote.py words.lex

It answers each line that is typed, and keeps what it learns in that file.
"""

import re
import sys
from pathlib import Path

import wug

HERE = Path(__file__).parent


class Remote:
    def __init__(self, memory: Path) -> None:
        space = wug.Space()
        self.memory = memory
        self.words = wug.Lexicon(space, memory if memory.exists() else None)
        self.actions = wug.Labels(
            space, "match", HERE / "actions.tsv", things=HERE / "things.tsv", lexicon=self.words
        )

    def answer(self, line: str) -> str:
        lesson = re.fullmatch(r"(.+) means (.+)", line)
        try:
            reply = self.note(*lesson.groups()) if lesson else self.obey(line)
        except (KeyError, ValueError) as refusal:
            return f"Sorry: {refusal.args[0]}"
        self.words.save(self.memory)
        return reply

    def note(self, word: str, meaning: str) -> str:
        taught = self.words.teach(word, meaning)
        return f"Noted: {taught.word} means {taught.meaning}."

    def obey(self, request: str) -> str:
        self.words.listen(request)
        matched = self.actions.match(request)
        slots = [slot for command in matched.commands for slot in command.slots] or matched.slots
        for slot in slots:
            if slot.value is None:
                return f"Which {slot.slot} is {slot.text}? Is it the {slot.likeliest[0]}?"
        if not matched.commands:
            return f"Nothing done: {matched.reason}."

        done = [
            label + "".join(f" {slot.slot}={slot.value}" for slot in slots)
            for label, slots in matched.commands
        ]
        return f"OK: {', '.join(done)}."


if __name__ == "__main__":
    remote = Remote(Path(sys.argv[1] if len(sys.argv) > 1 else "words.lex"))
    for line in filter(None, map(str.strip, sys.stdin)):
        print(remote.answer(line), flush=True)
