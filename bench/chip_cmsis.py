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


def fetch(folder: Path) -> Path:
    pip = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps"]
    subprocess.run([*pip, "--no-binary=cmsisdsp", f"cmsisdsp=={VERSION}"], cwd=folder, check=True)
    subprocess.run(["tar", "xzf", f"cmsisdsp-{VERSION}.tar.gz"], cwd=folder, check=True)
    return folder / f"cmsisdsp-{VERSION}"


def build(library: Path, level: str) -> Path:
    includes = [ROOT / "bench/cmsis", library / "Include", library / "PrivateInclude"]
    sources = [ROOT / "bench/cmsis/layer.c", ROOT / "bindings/c/example/mps2-an386.c"]
    sources += [library / f"Source/MatrixFunctions/arm_mat_vec_mult_{q}.c" for q in ["q7", "q15"]]
    flags = [level, f"-T{ROOT}/c/example/mps2-an386.ld", *(f"-I{path}" for path in includes)]
    image = library / "layer.elf"
    subprocess.run([*COMPILER.split(), *flags, *sources, "-o", image], check=True)
    return image


def main() -> None:
    print("instructions for each multiply-add of a layer")
    with tempfile.TemporaryDirectory() as folder:
        library = fetch(Path(folder))
        for level in ["-Ofast", "-O2", "-Os"]:
            command = [*QEMU.split(), str(build(library, level))]
            said = subprocess.run(command, capture_output=True, text=True, check=True, timeout=60)
            for line in said.stdout.splitlines():
                name, spent, products = line.split()
                print(f"  {name:22} {level:7} {int(spent) / int(products):.2f}")


if __name__ == "__main__":
    main()
