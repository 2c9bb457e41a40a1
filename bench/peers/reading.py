"""Times ksd-lab's reading of the CMU file and of ten times as much.

Each is read as published and as a typing CSV. Exits with 1 unless ten times the file
takes about ten times the processor's time, and under 1 GB.
"""

import argparse
import sys
import tempfile
from pathlib import Path

import process

COPIES = 10
MOST_GROWTH = 13.0
MOST_MEGABYTES = 1000.0


def multiply(source: Path, target: Path) -> Path:
    """Each copy's subjects have names of their own."""
    with target.open("w") as out:
        for copy in range(COPIES):
            with source.open() as rows:
                header = next(rows)
                out.write(header if copy == 0 else "")
                out.writelines(f"{copy}{row}" for row in rows)
    return target


def scales(lab: Path, layout: str, small: Path, large: Path) -> bool:
    timings = []
    for times, path in [(1, small), (COPIES, large)]:
        read = process.fastest([lab, "convert", "--check", path])
        timings.append(read)
        print(
            f"{f'{times} x CMU, {layout}':24}{path.stat().st_size / 1e6:8.1f}"
            f"{read.wall_seconds:9.3f}{read.cpu_seconds:9.3f}{read.peak_megabytes:9.0f}"
        )
    growth = timings[1].cpu_seconds / timings[0].cpu_seconds
    print(f"  ten times the file takes {growth:.1f} times the CPU")
    return growth <= MOST_GROWTH and timings[1].peak_megabytes < MOST_MEGABYTES


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lab", type=Path, help="a release build of ksd-lab")
    parser.add_argument("data", type=Path, help="DSL-StrongPasswordData.csv")
    arguments = parser.parse_args()
    lab = arguments.lab.resolve()

    print(f"{'Reading':24}{'file MB':>8}{'wall s':>9}{'CPU s':>9}{'peak MB':>9}")
    with tempfile.TemporaryDirectory() as folder:
        converted, large = Path(folder, "converted.csv"), Path(folder, "large.csv")
        process.run([lab, "convert", arguments.data, "--out", converted])
        layouts = {"as published": arguments.data, "typing CSV": converted}
        met = [
            scales(lab, name, path, multiply(path, large))
            for name, path in layouts.items()
        ]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
