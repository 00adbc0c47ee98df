"""Profiles one `learn` request on an emulated board, from its last byte to the answer's first.

    python bench/chip_profile.py "$(firmware/build mps2-an386)"

It gives the instructions of each function. For a Cortex-M4F it also estimates cycles, and time and
energy on an nRF52840. It needs QEMU and binutils' c++filt.
"""

import argparse
import itertools
import re
import select
import socket
import subprocess
import tempfile
import time
import zlib
from collections import Counter
from pathlib import Path

from chip_timing import Block, flash_work, print_estimates

# Twenty words, the slot among them.
SENTENCE = (
    "the ___ is a small wild animal that lives behind old trees "
    "and eats fruit or leaves during the night"
)

# It is quick to learn from, and about as long as a record has room for beside a second sentence.
FILLER = "The ___ " + 76 * "z"

# In the symbol of the function that a board calls before it sends an answer's first byte.
ANSWERING = "5Waits4note"

# By the symbol with which an image names its machine.
MACHINES = {
    b"wug_qemu_mps2_an386": "qemu-system-arm -M mps2-an386",
    b"wug_qemu_microbit": "qemu-system-arm -M microbit -global nrf51-soc.sram-size=32768",
    b"wug_qemu_virt": "qemu-system-riscv32 -M virt -bios none",
}

# The serial protocol's numbers, as docs/firmware.md gives them.
VERSION_AND_ID = bytes([1, 1])
INFO = 0
LEARN = 10
REFUSED = 1
GUESSES = 10

# An address, the encoding in groups of hexadecimal digits, then the assembly.
LISTED = re.compile(r"0x([0-9a-f]+):\s+([0-9a-f]{4,8}(?: [0-9a-f]{4})?)\s+(\S+)\s*(.*)")


def counted(text: str) -> bytes:
    """A string in postcard: its length in groups of seven bits, then its bytes."""
    data = text.encode()
    low, high = len(data) % 128, len(data) // 128
    return bytes([low + 128, high] if high else [low]) + data


def frame(body: bytes) -> bytes:
    """The body and its CRC in COBS, between a frame's marks."""
    stuffed = b""
    for run in (body + zlib.crc32(body).to_bytes(4, "little")).split(b"\0"):
        while len(run) >= 254:
            stuffed += b"\xff" + run[:254]
            run = run[254:]
        stuffed += bytes([len(run) + 1]) + run
    return b"\0\xfe" + stuffed + b"\0"


def lesson(word: str, sentence: str, spelling: bool = True) -> bytes:
    """A request to learn with the default settings, which are all zeros."""
    request = bytes([LEARN]) + counted(word) + b"\x01" + counted(sentence)
    settings = bytes([0, 0, 0, not spelling, 0, 0])
    return frame(VERSION_AND_ID + request + settings + bytes([GUESSES]))


class Board:
    """An image in QEMU, with its flash in `folder`."""

    def __init__(self, image: Path, folder: Path) -> None:
        elf = image.read_bytes()
        self.machine = next(command for symbol, command in MACHINES.items() if symbol in elf)
        self.flash = folder / "wug.flash"
        self.monitor, theirs = socket.socketpair()
        self.serial, its = socket.socketpair()
        with theirs, its:
            ports = theirs.fileno(), its.fileno()
            command = (
                f"{self.machine} -display none -nic none -mon monitor -serial chardev:serial "
                f"-chardev socket,id=monitor,fd={ports[0]} -chardev socket,id=serial,fd={ports[1]} "
                "-semihosting-config enable=on,target=native -kernel"
            ).split() + [str(image.resolve())]
            self.qemu = subprocess.Popen(
                command, cwd=folder, pass_fds=ports, stderr=subprocess.DEVNULL
            )
        self.command(b"")

    def __enter__(self) -> "Board":
        return self

    def __exit__(self, *_: object) -> None:
        self.qemu.kill()
        self.qemu.wait()

    def command(self, line: bytes) -> None:
        """Tells QEMU's monitor, and waits for its prompt."""
        self.monitor.sendall(line)
        said = b""
        while not said.endswith(b"(qemu) "):
            said += received(self.monitor)

    def receive(self) -> bytes:
        # QEMU overlooks bytes that came before the board's port was on, until something wakes it.
        while not select.select([self.serial], [], [], 0.2)[0]:
            self.command(b"\n")
        return received(self.serial)

    def ask(self, request: bytes) -> bool:
        """Whether the board did it."""
        self.serial.sendall(request)
        while True:
            reply = b"".join(iter(self.receive, b"\0"))
            # After the mark come COBS's count, the version, the id, and the reply's kind. `Done`'s
            # is a zero, which ends the count's run.
            if reply and reply[1] == 1 + len(VERSION_AND_ID):
                return True
            if reply and reply[4] == REFUSED:
                return False

    def learn(self, word: str, spelling: bool = True) -> None:
        if not self.ask(lesson(word, FILLER, spelling)):
            raise RuntimeError(f"the board did not learn {word}")

    def trace(self, request: bytes, log: Path) -> None:
        """Logs what runs from the request's last byte until the answer has begun."""
        # The first request after a start also reads the lexicon.
        self.ask(frame(VERSION_AND_ID + bytes([INFO])))
        self.serial.sendall(request[:-1])
        # Nothing shows when the board has taken the bytes in.
        time.sleep(0.5)
        self.command(f"logfile {log}\n".encode())
        self.command(b"log in_asm,exec,nochain\n")
        self.serial.sendall(request[-1:])
        self.receive()
        self.command(b"log none\n")


def received(port: socket.socket) -> bytes:
    if not (byte := port.recv(1)):
        raise EOFError("QEMU ended")
    return byte


def stop_before_compaction(board: Board) -> None:
    """Fills the lexicon, then rewrites one word until the next record would move all the others.

    That is the worst case: their pages are the oldest, and have no room.
    """
    words = next(n for n in itertools.count() if not board.ask(lesson(f"w{n}", FILLER)))
    # A sentence that the word has had is stored again only under other settings.
    for number in range(words):
        board.learn(f"w{number}", spelling=False)
    for turn in itertools.count():
        before = board.flash.read_bytes()
        board.learn("w0", spelling=turn % 2 == 0)
        if flash_work(before, board.flash.read_bytes())[1] > 3:
            board.flash.write_bytes(before)
            return


def executed_blocks(log: Path) -> list[Block]:
    """Each block in QEMU's log, every time that it ran before the answer."""
    # A block is listed just before it first runs, and from then on named by its place in QEMU.
    by_place: dict[str, Block] = {}
    listed: Block | None = None
    ran: list[Block | None] = []
    with log.open() as lines:
        for line in lines:
            if line.startswith("Trace "):
                place = line.split(" ", 3)[2]
                if listed:
                    by_place[place] = listed
                    listed = None
                ran.append(by_place.get(place))
            elif line.startswith("Stopped execution") and ran:
                ran[-1] = None
            elif line.startswith("IN:"):
                listed = Block(line[3:].strip())
            elif listed and (found := LISTED.match(line)):
                address = int(found[1], 16)
                listed.start = listed.start or address
                listed.end = address + len(found[2].replace(" ", "")) // 2
                listed.instructions.append((found[3], found[4]))
    return list(itertools.takewhile(lambda it: ANSWERING not in it.symbol, filter(None, ran)))


def print_functions(blocks: list[Block], top: int) -> None:
    by_symbol: Counter[str] = Counter()
    for block, runs in Counter(blocks).items():
        by_symbol[block.symbol] += runs * len(block.instructions)
    total = by_symbol.total()
    print(f"{total:11,} instructions")
    for symbol, count in by_symbol.most_common(top):
        name = subprocess.check_output(["c++filt"], input=symbol, text=True) or "(assembly)"
        name = re.sub(r"::h[0-9a-f]{16}$|\[[0-9a-f]+\]", "", name)
        print(f"{count:11,} {count / total:6.1%}  {name[:110]}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("image", type=Path)
    parser.add_argument("--word", default="riverboatful")
    parser.add_argument("--sentence", default=SENTENCE)
    parser.add_argument("--top", type=int, default=15, help="how many functions to list")
    worst = "profile the word's second sentence, when a full lexicon must all be moved"
    parser.add_argument("--compacting", action="store_true", help=worst)
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        with Board(options.image, Path(folder)) as board:
            board.learn(options.word if options.compacting else "w0")
            if options.compacting:
                stop_before_compaction(board)
        before = board.flash.read_bytes()
        with Board(options.image, Path(folder)) as board:
            board.trace(lesson(options.word, options.sentence), Path(folder, "trace"))
        blocks = executed_blocks(Path(folder, "trace"))
        print_functions(blocks, options.top)
        if "mps2-an386" in board.machine:
            print_estimates(blocks, *flash_work(before, board.flash.read_bytes()))


if __name__ == "__main__":
    main()
