"""What the benchmarks share: running wug, timing, and the lines of a table."""

import json
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gensim.models import KeyedVectors

ROOT = Path(__file__).resolve().parent.parent


@dataclass
class Run:
    seconds: float
    result: Any = None
    said: str = ""
    peak_mib: float = 0.0


Work = Callable[[], Run]


def timed(function: Callable[..., Any], *arguments: Any, **keywords: Any) -> Work:
    def work() -> Run:
        started = time.perf_counter()
        result = function(*arguments, **keywords)
        return Run(time.perf_counter() - started, result)

    return work


def median(runs: Sequence[Run]) -> float:
    return statistics.median(run.seconds for run in runs)


def line(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def compare(work: str, ours: list[Run], peer: str, theirs: list[Run], quality: str = "") -> None:
    """The ratio is the median over the rounds, with quartiles, or the range if the rounds are few."""
    ratios = sorted(slow.seconds / fast.seconds for slow, fast in zip(theirs, ours))
    cut = len(ratios) // 4
    ratio = f"{statistics.median(ratios):.2f} ({ratios[cut]:.2f}–{ratios[-1 - cut]:.2f})"
    line(work, peer, ratio, quality, f"{median(ours):.3g} s against {median(theirs):.3g}")


def build() -> dict[str, str]:
    """The paths of the release builds of `wug` and of `host/benches/peers.rs`."""
    command = "cargo build --release --bin=wug --bench=peers --message-format=json"
    built = map(json.loads, subprocess.check_output(command.split(), cwd=ROOT).splitlines())
    return {one["target"]["name"]: one["executable"] for one in built if one.get("executable")}


@dataclass
class Bench:
    """wug's programs, and a folder for what is made on the way."""

    programs: dict[str, str]
    folder: Path
    # Ends the processes that `serve` started.
    servers: ExitStack

    def wug(self, *arguments: object) -> Run:
        """GNU time gives the command's memory, without that of this process."""
        command = ["time", "--format=%M", self.programs["wug"], *map(str, arguments), "--json"]
        run = timed(subprocess.run, command, capture_output=True, text=True)()
        said, _, kib = run.result.stderr.rstrip().rpartition("\n")
        if run.result.returncode:
            sys.exit(f"{' '.join(command)} failed:\n{said}")
        return Run(run.seconds, json.loads(run.result.stdout), said, int(kib) / 1024)

    def exported(self, *flags: object, table: str = "--output") -> KeyedVectors:
        """The table that a flag of `wug export` names."""
        files = {"--output": self.folder / "meaning.bin", table: self.folder / "table.bin"}
        self.wug("export", *flags, *(f"{flag}={path}" for flag, path in files.items()))
        return KeyedVectors.load_word2vec_format(files[table], binary=True)

    def serve(self, *command: object, request: str = "") -> Work:
        """The work of a process on one thread, which answers each line with a `Run` in JSON."""
        words = ["env", "RAYON_NUM_THREADS=1", "OPENBLAS_NUM_THREADS=1", *map(str, command)]
        server = subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        print(request, end="", file=self.servers.enter_context(server).stdin)

        def work() -> Run:
            assert server.stdout
            print(file=server.stdin, flush=True)
            return Run(**json.loads(server.stdout.readline()))

        return work

    def timer(self, work: str, **settings: object) -> Work:
        """One of the works of `host/benches/peers.rs`."""
        request = json.dumps({"work": work, **settings}, default=str)
        return self.serve(self.programs["peers"], "--serve", request=f"{request}\n")
