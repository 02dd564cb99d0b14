#!/usr/bin/env python3
"""Time the embedding stage of one job with one single-threaded worker, and with several.

Prints JSON. The time runs from when the shards are queued until the last is published, so it covers the queue,
each worker's reading of the corpus and the encoder, and the writes to the store.

worker_speed.py CITECAST PATH... [--workers N]    uses the encoder that CITECAST_ENCODER names
"""

import argparse
import json
import os
import re
import subprocess
import tempfile
from contextlib import ExitStack

EMBEDDED = re.compile(r"Embedding ([\d,]+) patents: done in ([\d.]+) s")


def embed(citecast: str, paths: list[str], workers: int) -> tuple[int, float]:
    """Return how many patents were embedded, and in how many seconds."""
    with tempfile.TemporaryDirectory() as data, ExitStack() as running:
        variables = {**os.environ, "CITECAST_DATA": data, "CITECAST_DEVICE": "cpu", "RAYON_NUM_THREADS": "1"}
        for shared in ("CITECAST_DATABASE", "CITECAST_STORE", "CITECAST_SERVER"):
            variables.pop(shared, None)

        def wait_for(pattern: re.Pattern[str], *arguments: str) -> re.Match[str]:
            process = subprocess.Popen([citecast, *arguments], env=variables, stderr=subprocess.PIPE, text=True)
            running.callback(process.wait)
            running.callback(process.kill)
            lines = []
            for line in process.stderr or ():
                if found := pattern.search(line):
                    return found
                lines.append(line)
            raise SystemExit("".join(lines))

        subprocess.run([citecast, "import", *paths], env=variables, stdout=subprocess.DEVNULL, check=True)
        for _ in range(workers):
            wait_for(re.compile("Waiting for jobs"), "worker", "--log-level", "info")
        patents, seconds = wait_for(EMBEDDED, "run", "--queue").groups()
        return int(patents.replace(",", "")), float(seconds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("citecast")
    parser.add_argument("paths", nargs="+")
    parser.add_argument("--workers", type=int, default=2)
    options = parser.parse_args()
    patents, alone = embed(options.citecast, options.paths, 1)
    _, together = embed(options.citecast, options.paths, options.workers)
    seconds = {"one_worker": alone, f"{options.workers}_workers": together}
    print(json.dumps({"patents": patents, "seconds": seconds, "speed_up": round(alone / together, 2)}, indent=2))


if __name__ == "__main__":
    main()
