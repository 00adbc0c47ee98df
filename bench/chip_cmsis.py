"""Counts the instructions of CMSIS-DSP's matrix products on QEMU's Cortex-M4F.

    python bench/chip_cmsis.py

`.ci/cross` prints wug's count for a layer of the same shape. This needs QEMU and arm-none-eabi-gcc
with newlib, and has pip download Arm's source of CMSIS-DSP.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VERSION = "1.10.3"

COMPILER = (
    "arm-none-eabi-gcc -mcpu=cortex-m4 -mfpu=fpv4-sp-d16 -mfloat-abi=hard -DARM_MATH_LOOPUNROLL "
    "--specs=nano.specs --specs=rdimon.specs -Wl,--gc-sections,-z,noexecstack"
)
QEMU = (
    "qemu-system-arm -M mps2-an386 -display none -monitor none -nic none -icount shift=0 "
    "-semihosting-config enable=on,target=native -kernel"
)


def count(library: Path, level: str) -> None:
    board = ROOT / "bindings/c/example/mps2-an386"
    includes = [ROOT / "bench/cmsis", library / "Include", library / "PrivateInclude"]
    sources = [ROOT / "bench/cmsis/layer.c", board.with_suffix(".c")]
    sources += [library / f"Source/MatrixFunctions/arm_mat_vec_mult_{q}.c" for q in ["q7", "q15"]]
    flags = [level, f"-T{board}.ld", *(f"-I{path}" for path in includes)]
    subprocess.check_call([*COMPILER.split(), *flags, *sources, "-o", library / "layer.elf"])
    said = subprocess.check_output([*QEMU.split(), library / "layer.elf"], text=True, timeout=60)
    for name, spent, products in map(str.split, said.splitlines()):
        print(f"{name:22} {level:7} {int(spent) / int(products):.2f} for each multiply-add")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        pip = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps"]
        subprocess.check_call([*pip, "--no-binary=cmsisdsp", f"cmsisdsp=={VERSION}"], cwd=folder)
        subprocess.check_call(["tar", "xzf", f"cmsisdsp-{VERSION}.tar.gz"], cwd=folder)
        for level in ["-Ofast", "-O2", "-Os"]:
            count(Path(folder, f"cmsisdsp-{VERSION}"), level)
