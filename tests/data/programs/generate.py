"""Compiles the programs in sources/ and writes their launch cases."""

import argparse
import zlib
from pathlib import Path

import cub_cases
import cuda_cases
import numpy as np
import triton_cases
from launches import write_case

PROGRAMS = Path(__file__).resolve().parent
GROUPS = {"cub": cub_cases.CASES, "cuda": cuda_cases.CASES, "triton": triton_cases.CASES}
CASES = {f"{group}_{make.__name__}": make for group, cases in GROUPS.items() for make in cases}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", metavar="CASE", help="default: all of them")
    names = parser.parse_args().cases or list(CASES)
    if unknown := [name for name in names if name not in CASES]:
        parser.error(f"no case is named {unknown[0]}")
    for name in names:
        # A seed for each name keeps a new case from changing the data of the others.
        rng = np.random.default_rng(zlib.crc32(name.encode()))
        write_case(PROGRAMS / name, CASES[name](rng))
        print(name, flush=True)


if __name__ == "__main__":
    main()
