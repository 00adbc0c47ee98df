"""What the benchmarks share: wug's two programs, timing in turns, and the lines of the table."""

import json
import lzma
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

ROOT = Path(__file__).resolve().parent.parent

# Twenty words of context.
SENTENCE = (
    "the ___ is a small hairy animal that sleeps behind old trees "
    "and eats fruit leaves or insects during the night"
)

Floats = NDArray[np.float32]


@dataclass
class Run:
    seconds: float
    result: Any
    peak_mib: float = 0.0


Work = Callable[[], Run]


def timed(work: Callable[[], Any]) -> Run:
    started = time.perf_counter()
    result = work()
    return Run(time.perf_counter() - started, result)


def process(*command: object) -> Run:
    """Times a program that prints JSON. GNU time gives its memory, without that of this process."""
    arguments = ["time", "--format=%M", *map(str, command)]
    run = timed(lambda: subprocess.run(arguments, capture_output=True, text=True, check=False))
    if run.result.returncode:
        sys.exit(f"{' '.join(arguments)} failed:\n{run.result.stderr}")
    peak = int(run.result.stderr.split()[-1]) / 1024
    return Run(run.seconds, json.loads(run.result.stdout), peak)


def peer_program(*arguments: object) -> Run:
    return process(sys.executable, ROOT / "bench/peer_programs.py", *arguments)


def in_turns(rounds: int, *works: Work, warm_up: bool = True) -> list[list[Run]]:
    """Each work's runs. Taking turns spreads any change in the machine's speed over all."""
    turns = [[work() for work in works] for _ in range(rounds + warm_up)]
    return [list(runs) for runs in zip(*turns[warm_up:])]


def median(runs: Sequence[Run]) -> float:
    return statistics.median(run.seconds for run in runs)


def duration(seconds: float) -> str:
    if seconds < 1e-3:
        return f"{1e6 * seconds:.0f} µs"
    return f"{seconds:.3g} s" if seconds >= 1 else f"{1000 * seconds:.3g} ms"


def three_digits(value: float) -> str:
    return f"{float(f'{value:.3g}'):,g}"


def ratio(slower: Sequence[Run], faster: Sequence[Run]) -> str:
    """The median over the rounds, with quartiles, or with the range if the rounds are few."""
    ratios = sorted(a.seconds / b.seconds for a, b in zip(slower, faster))
    middle = f"{three_digits(statistics.median(ratios))}×"
    cut = len(ratios) // 4
    spread = f"{three_digits(ratios[cut])}–{three_digits(ratios[-1 - cut])}"
    return middle if len(ratios) == 1 else f"{middle} ({spread})"


def line(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def compare(work: str, ours: list[Run], peers: dict[str, list[Run]], quality: str) -> None:
    """Prints a line against the fastest of the peers."""
    name, theirs = min(peers.items(), key=lambda peer: median(peer[1]))
    times = duration(median(ours)), f"{name} {duration(median(theirs))}"
    line(work, *times, ratio(theirs, ours), quality)


def read_vectors(path: Path) -> tuple[list[str], Floats]:
    """Reads word2vec's binary format."""
    data = path.read_bytes()
    at = data.index(b"\n") + 1
    count, dimensions = map(int, data[:at].split())
    words, table = [], np.empty((count, dimensions), np.float32)
    for row in range(count):
        end = data.index(b" ", at)
        words.append(data[at:end].strip().decode())
        table[row] = np.frombuffer(data, np.float32, dimensions, end + 1)
        at = end + 1 + 4 * dimensions
    return words, table


def write_vectors(path: Path, words: Sequence[str], table: Floats) -> None:
    with path.open("wb") as file:
        file.write(b"%d %d\n" % table.shape)
        file.writelines(word.encode() + b" " + row.tobytes() for word, row in zip(words, table))


def random_table(rows: int, dimensions: int) -> Floats:
    return np.random.default_rng(0).random((rows, dimensions), np.float32) - np.float32(0.5)


class Bench:
    """A release build of wug, a space, the data, and a folder for what is made on the way."""

    def __init__(self, space: Path, data: Path, folder: Path) -> None:
        self.space, self.data, self.folder = space, data, folder
        build = "cargo build --release --bin=wug --bench=peers --message-format=json"
        messages = map(json.loads, subprocess.check_output(build.split(), cwd=ROOT).splitlines())
        self.programs = {
            m["target"]["name"]: m["executable"] for m in messages if m.get("executable")
        }

    def wug(self, *arguments: object) -> Run:
        return process(self.programs["wug"], *arguments, "--json")

    @contextmanager
    def timer(self, threads: int) -> Iterator[Callable[..., Work]]:
        """Gives a function that makes a request of `host/benches/peers.rs` into a work."""
        command = ["env", f"RAYON_NUM_THREADS={threads}", self.programs["peers"], "--serve"]
        pipe = subprocess.PIPE
        with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True) as timer:

            def ask(request: dict[str, object]) -> Run:
                assert timer.stdout
                print(json.dumps(request, default=str), file=timer.stdin, flush=True)
                return Run(**json.loads(timer.stdout.readline()))

            yield lambda work, **rest: lambda: ask({"work": work, "space": self.space, **rest})

    def table(self, flag: str) -> tuple[list[str], Floats]:
        """The space's table that a flag of `wug export` names."""
        files = {name: self.folder / name for name in ("output", "cbow-input", "cbow-output")}
        if not files[flag].exists():
            flags = [f"--{name}={path}" for name, path in files.items()]
            self.wug("export", "--space", self.space, "--format=word2vec-binary", *flags)
        return read_vectors(files[flag])

    def imported(self, name: str, words: Sequence[str], table: Floats) -> Path:
        vectors, space = self.folder / f"{name}.bin", self.folder / f"{name}.wug"
        write_vectors(vectors, words, table)
        self.wug("import", vectors, "-o", space)
        return space

    def corpus(self, parts: int) -> Path:
        """The first parts of the corpus as one plain file, which every trainer reads."""
        path = self.folder / f"corpus-{parts}.txt"
        if not path.exists():
            with path.open("wb") as file:
                for part in sorted((self.data / "wiki").iterdir())[:parts]:
                    text = part.read_bytes()
                    file.write(lzma.decompress(text) if part.suffix == ".xz" else text)
        return path

    def men(self, space: Path) -> float:
        pairs = self.data / "men/MEN_dataset_natural_form_full"
        return float(self.wug("eval", "men", pairs, "--space", space).result["spearman"])
