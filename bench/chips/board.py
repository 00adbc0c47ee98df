"""An emulated board that is asked to learn words, and can be traced while it does."""

import select
import socket
import subprocess
import time
import zlib
from pathlib import Path

from .trace import LOGGED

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


class Refused(Exception):
    """The board did not learn the word."""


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
    def __init__(self, image: Path, folder: Path) -> None:
        """Boots `image`, with its flash in `folder`."""
        elf = image.read_bytes()
        self.machine = next(command for symbol, command in MACHINES.items() if symbol in elf)
        self.flash = folder / "wug.flash"
        self.monitor, theirs = socket.socketpair()
        arguments = (
            f"{self.machine} -display none -nic none -serial stdio -mon monitor "
            f"-chardev socket,id=monitor,fd={theirs.fileno()} "
            "-semihosting-config enable=on,target=native"
        ).split()
        with theirs:
            self.qemu = subprocess.Popen(
                [*arguments, "-kernel", image.resolve()],
                bufsize=0,
                cwd=folder,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
            )
        self._await_prompt()

    def __enter__(self) -> "Board":
        return self

    def __exit__(self, *_: object) -> None:
        self.qemu.kill()
        self.qemu.communicate()
        self.monitor.close()

    def learn(self, word: str, sentence: str, spelling: bool = True) -> None:
        self._send(lesson(word, sentence, spelling))
        self._await_answer()

    def trace(self, word: str, sentence: str, log: Path) -> None:
        """Learns, and logs what runs from the request's last byte until the answer has begun."""
        request = lesson(word, sentence)
        # The first request after a start also reads the lexicon.
        self._send(frame(VERSION_AND_ID + bytes([INFO])))
        self._await_answer()
        self._send(request[:-1])
        # Nothing shows when the board has taken the bytes in.
        time.sleep(0.5)
        self._command(f"logfile {log}")
        self._command(f"log {LOGGED}")
        self._send(request[-1:])
        self._receive()
        self._command("log none")

    def _send(self, data: bytes) -> None:
        assert self.qemu.stdin
        self.qemu.stdin.write(data)

    def _receive(self) -> bytes:
        assert self.qemu.stdout
        # QEMU overlooks bytes that came before the board's port was on, until something wakes it.
        while not select.select([self.qemu.stdout], [], [], 0.2)[0]:
            self._command("")
        return self.qemu.stdout.read(1)

    def _await_answer(self) -> None:
        received = b""
        while byte := self._receive():
            if byte != b"\0":
                received += byte
                continue
            # After the mark come COBS's count, the version, the id, and the reply's kind. `Done`'s
            # is a zero, which ends the count's run.
            if received and received[1] == 1 + len(VERSION_AND_ID):
                return
            if received and received[4] == REFUSED:
                raise Refused(received)
            received = b""
        raise EOFError("QEMU ended")

    def _command(self, line: str) -> None:
        self.monitor.sendall(f"{line}\n".encode())
        self._await_prompt()

    def _await_prompt(self) -> None:
        said = b""
        while not said.endswith(b"(qemu) "):
            if not (more := self.monitor.recv(4096)):
                raise EOFError("QEMU ended")
            said += more
