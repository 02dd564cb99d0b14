#!/usr/bin/env python3
"""Times each command on a copy of a scored data folder, twice: the first call may compute what the second reads.

    python3 tests/timings.py target/release/citecast SCORED_DATA_FOLDER

Prints the seconds of both calls as JSON. Each covers the whole process, so reading the folder is included.
"""

import argparse
import json
import shutil
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

QUERY = "A device comprising a sensor, and a processor that sends the sensor's readings to a server"


def measure(citecast: Path, scratch: Path) -> dict[str, list[float]]:
    seconds: dict[str, list[float]] = {}

    def call(*arguments: str | Path) -> Any:
        command = [citecast, "--data", scratch / "data", "--format", "json", *arguments]
        return json.loads(subprocess.run(command, check=True, capture_output=True).stdout or "null")

    def timed(name: str, *arguments: str | Path) -> None:
        for _ in range(2):
            start = time.perf_counter()
            call(*name.split(), *arguments)
            seconds.setdefault(name, []).append(round(time.perf_counter() - start, 2))

    patents = [row["patent_id"] for row in call("shortlist", "--top", "200")]
    numbers, labels = scratch / "numbers.txt", scratch / "labels.csv"
    numbers.write_text("\n".join(patents))
    labels.write_text("patent_id,label\n" + "".join(f"{number},{n % 2}\n" for n, number in enumerate(patents)))

    timed("status")
    timed("shortlist")
    timed("show", patents[0])
    timed("explain", patents[-1])
    timed("portfolio", numbers)
    timed("search", QUERY)
    timed("classify train", labels, "--name", "Timed")
    timed("classify apply", "Timed")
    timed("bundle", "--top", "100", "--out", scratch / "bundle.html")
    timed("backtest")
    timed("drift")
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("citecast", type=Path)
    parser.add_argument("data", type=Path)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        shutil.copytree(arguments.data, Path(scratch, "data"))
        print(json.dumps(measure(arguments.citecast, Path(scratch))))


if __name__ == "__main__":
    main()
