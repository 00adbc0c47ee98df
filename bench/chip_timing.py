"""Estimates an nRF52840's cycles, time and energy from what QEMU ran, at 3 V with its DC/DC converter.

The timings are those of Arm's Cortex-M4 Technical Reference Manual: its tables of processor and FPU
instructions, and its notes on loads and stores. Where a trace cannot tell, there are two estimates.
"""

import re
from dataclasses import dataclass, field
from functools import cache, lru_cache

VOLTS = 3.0
HERTZ = 64e6
PAGE_BYTES = 4096

# From the Product Specification: the current while CoreMark runs from flash, and the longest that a
# word's write and a page's erase take.
RUNNING_AMPERES = 3.3e-3
WRITE_SECONDS = 41e-6
ERASE_SECONDS = 85e-3

# The specification has no current for those two. Nordic's support measured this during an erase.
FLASH_AMPERES = 4e-3

# The instruction cache. Its organisation is not published, so this one is a guess.
CACHE_BYTES = 2048
LINE_BYTES = 8

LOAD = re.compile(r"v?ldr(?!d)")


@dataclass(eq=False)
class Block:
    """Instructions that run one after another, each a mnemonic and operands. Only the last may branch."""

    symbol: str
    instructions: list[tuple[str, str]] = field(default_factory=list)
    start: int = 0
    end: int = 0


@dataclass(frozen=True)
class Assumptions:
    name: str
    # The cycles to refill the pipeline after a branch, and of an integer division.
    refill: int
    division: int
    # For each line of code that the cache lacks, and each load of a word that could be from flash.
    wait_states: int


BEST = Assumptions("at best", refill=1, division=2, wait_states=0)
WORST = Assumptions("at worst", refill=3, division=12, wait_states=2)


def cycles_of(name: str, operands: str, after_load: bool, assumed: Assumptions) -> int:
    waits = 0 if "[sp" in operands else assumed.wait_states
    if re.match("v?(ldm|stm|push|pop)", name):
        registers = operands.partition("{")[2].split(",")
        return 1 + sum(2 if register.strip().startswith("d") else 1 for register in registers)
    # A load or a store overlaps with a load just before it.
    is_indexed = "#" not in operands and "," in operands.partition("[")[2]
    costs = {
        "ldrd": 3 + 2 * waits,
        "strd": 3,
        LOAD.pattern: (1 if after_load else 2) + waits,
        "v?str": 2 if is_indexed and not after_load else 1,
        "tb[bh]": 2 + waits,
        "[su]div": assumed.division,
        "v(div|sqrt)": 14,
        "v(n?ml|fn?m)[as]": 3,
        "vmov": 2 if operands.count(",") > 1 else 1,
    }
    return next((cost for pattern, cost in costs.items() if re.match(pattern, name)), 1)


@cache
def straight_cycles(block: Block, assumed: Assumptions) -> int:
    after_load = [False, *(bool(LOAD.match(name)) for name, _ in block.instructions)]
    return sum(
        cycles_of(*one, after, assumed) for one, after in zip(block.instructions, after_load)
    )


def cycles(blocks: list[Block], assumed: Assumptions) -> int:
    fetch = lru_cache(CACHE_BYTES // LINE_BYTES)(lambda line: None)
    total = next_address = 0
    for block in blocks:
        total += straight_cycles(block, assumed) + (block.start != next_address) * assumed.refill
        next_address = block.end
        for line in range(block.start // LINE_BYTES, (block.end - 1) // LINE_BYTES + 1):
            fetch(line)
    return total + assumed.wait_states * fetch.cache_info().misses


def flash_work(before: bytes, after: bytes) -> tuple[int, int]:
    """The words written and the pages erased. A page in which a bit has been set was erased."""
    written = erased = 0
    for page in range(0, len(after), PAGE_BYTES):
        old, new = before[page : page + PAGE_BYTES], after[page : page + PAGE_BYTES]
        if any(now & ~was for was, now in zip(old, new)):
            erased += 1
            old = b"\xff" * PAGE_BYTES
        written += sum(old[at : at + 4] != new[at : at + 4] for at in range(0, len(new), 4))
    return written, erased


def print_estimates(blocks: list[Block], written: int, erased: int) -> None:
    busy = written * WRITE_SECONDS + erased * ERASE_SECONDS
    flash = f"{written} words written and {erased} pages erased in {1e3 * busy:.1f} ms"
    print(f"Estimates for an nRF52840, with {flash}:")
    for assumed in BEST, WORST:
        spent = cycles(blocks, assumed)
        joules = VOLTS * (RUNNING_AMPERES * spent / HERTZ + FLASH_AMPERES * busy)
        cost = f"{1e3 * (spent / HERTZ + busy):.0f} ms and {1e6 * joules:,.0f} µJ"
        print(f"{spent:11,} cycles, {cost} {assumed.name}")
