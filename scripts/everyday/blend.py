"""Shuffles texts together, each as many times as is asked, which may be a fraction.

Usage: python3 scripts/everyday/blend.py FOLDER NAME:TIMES... > TEXT
"""

import random
import sys
from itertools import cycle, islice
from pathlib import Path


def main(folder: Path, parts: list[str]) -> None:
    blended: list[bytes] = []
    for part in parts:
        name, times = part.split(":")
        lines = (folder / f"{name}.txt").read_bytes().splitlines(keepends=True)
        blended.extend(islice(cycle(lines), int(len(lines) * float(times))))
    random.Random(1).shuffle(blended)
    sys.stdout.buffer.writelines(blended)


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    main(Path(sys.argv[1]), sys.argv[2:])
