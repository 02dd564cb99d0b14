#!/usr/bin/env python3
"""Times a server's answers to many reviewers: first at rest, then while a model is trained.

    python3 tests/load.py target/release/citecast SCORED_DATA_FOLDER

The folder is copied and served with sign-in. Each reviewer has a token and a shortlist of their own, a year and a
class, and asks what the app asks: for a patent its record, neighbourhood and explanation; then a decision, and
the shortlist again. Steps start on a schedule, however slow the last answer was. Exits with 1 if a target is missed.
"""

import argparse
import gzip
import http.client
import json
import math
import random
import shutil
import subprocess
import sys
import tempfile
import threading
import time
import uuid
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

TARGETS_MS = {"at rest": 50, "training": 250}
JUDGED = ("shortlist", "neighbourhood")
# The app asks for other people's decisions this often.
POLL_SECONDS = 10


class Client:
    """Keeps its connections open, as a browser does."""

    def __init__(self, address: str, token: str) -> None:
        self.address, self.token = address, token
        self.idle: list[http.client.HTTPConnection] = []

    def send(self, path: str, body: Any = None) -> bytes:
        try:
            connection = self.idle.pop()
        except IndexError:
            connection = http.client.HTTPConnection(self.address, timeout=60)
        headers = {
            "authorization": f"Bearer {self.token}",
            "accept-encoding": "gzip",
            "content-type": "application/json",
        }
        method, content = ("GET", None) if body is None else ("POST", json.dumps(body).encode())
        connection.request(method, f"/api/v1{path}", content, headers)
        response = connection.getresponse()
        answer = response.read()
        self.idle.append(connection)
        if response.status != 200:
            raise OSError(f"{path}: {response.status}")
        return gzip.decompress(answer) if response.getheader("content-encoding") else answer

    def ask(self, path: str, body: Any = None) -> Any:
        return json.loads(self.send(path, body))


class Reviewer:
    def __init__(self, client: Client, query: dict[str, Any]) -> None:
        self.client = client
        self.shortlist = "/shortlist?" + urlencode({"group": "true", **query})
        rows = client.ask(self.shortlist + "&review=undecided")["rows"]
        self.patents = [row["patent_id"] for row in rows]

    def requests(self, explain: bool) -> list[tuple[float, str, str, Any]]:
        """One step: each request's delay in seconds, its name, its path and its body."""
        patent = self.patents.pop(0)
        self.patents.append(patent)
        now = datetime.now(UTC).isoformat()
        event = {"id": uuid.uuid4().hex, "list": "desk", "patent_id": patent, "verdict": "keep", "at": now}
        return [
            (0, "patent", f"/patents/{patent}", None),
            (0, "neighbourhood", f"/patents/{patent}/neighbourhood", None),
            *([(0.06, "explanation", f"/patents/{patent}/explanation", None)] if explain else []),
            (1, "decision", "/decisions", {"version": 1, "events": [event]}),
            (1.05, "shortlist", self.shortlist, None),
        ]


def measure(reviewers: list[Reviewer], options: argparse.Namespace, chance: random.Random) -> dict[str, list[float]]:
    """Milliseconds from when each request was due, by name. A failure is infinitely slow."""
    schedule: list[tuple[Any, ...]] = []
    for reviewer in reviewers:
        start = chance.uniform(0, options.pace)
        while start < options.seconds:
            step = reviewer.requests(not options.no_explanations)
            schedule += [(start + delay, reviewer.client, *request) for delay, *request in step]
            start += options.pace * chance.uniform(0.5, 1.5)
        first_poll = chance.uniform(0, POLL_SECONDS)
        for poll in range(0, options.seconds, POLL_SECONDS):
            schedule.append((first_poll + poll, reviewer.client, "all decisions", "/decisions", None))
    times = defaultdict(list)

    def timed(due: float, client: Client, name: str, path: str, body: Any) -> None:
        try:
            client.send(path, body)
            times[name].append(1000 * (time.monotonic() - due))
        except (OSError, http.client.HTTPException):
            times[name].append(math.inf)

    began = time.monotonic()
    with ThreadPoolExecutor(4 * len(reviewers)) as pool:
        for offset, *request in sorted(schedule, key=lambda entry: entry[0]):
            time.sleep(max(0, began + offset - time.monotonic()))
            pool.submit(timed, began + offset, *request)
    return times


def report(phase: str, times: dict[str, list[float]]) -> bool:
    print(f"\n{phase:<16}{'requests':>9}{'errors':>8}{'median':>8}{'p99':>8}{'most':>8}  (ms)")
    passed = True
    for name, taken in sorted(times.items()):
        taken.sort()
        median, p99, most = (taken[math.ceil(share * len(taken)) - 1] for share in (0.5, 0.99, 1))
        errors = taken.count(math.inf)
        missed = errors > 0 or (name in JUDGED and p99 > TARGETS_MS[phase])
        passed &= not missed
        print(f"{name:<16}{len(taken):>9}{errors:>8}{median:>8.1f}{p99:>8.1f}{most:>8.1f}{'  MISSED' * missed}")
    return passed


def hire(admin: Client, count: int) -> list[Reviewer]:
    """The shortlists are of the newest three years: whole, and in each of the commonest classes."""
    corpus = admin.ask("/overview")["corpus"]
    classes: list[dict[str, str]] = [{}] + [{"class": facet["name"]} for facet in corpus["classes"]]
    queries = ({"year": year["year"], **choice} for choice in classes for year in corpus["years"][-3:])
    reviewers: list[Reviewer] = []
    for query in queries:
        token = admin.ask("/tokens", {"name": f"Reviewer {len(reviewers) + 1}", "role": "reviewer"})["secret"]
        reviewer = Reviewer(Client(admin.address, token), query)
        reviewers += [reviewer] if reviewer.patents else []
        if len(reviewers) == count:
            return reviewers
    sys.exit(f"the corpus has only {len(reviewers)} such shortlists")


@contextmanager
def started(command: list[str], until: str) -> Iterator[str]:
    """Gives the rest of the first line of stderr that holds `until`, and kills the process afterwards."""
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            assert process.stderr
            lines = []
            for line in process.stderr:
                if until in line:
                    threading.Thread(target=process.stderr.read, daemon=True).start()
                    yield line.partition(until)[2].strip()
                    return
                lines.append(line)
            sys.exit("".join(lines))
        finally:
            process.kill()


def phase(name: str, citecast: list[str], token: str, options: argparse.Namespace) -> bool:
    trains = name == "training"
    workers = int(trains and not options.apart)
    serve = ["serve", "--listen", "127.0.0.1:0", "--require-sign-in", "--workers", str(workers)]
    with ExitStack() as processes:
        admin = Client(processes.enter_context(started(citecast + serve, "Serving on http://")), token)
        if trains and options.apart:
            processes.enter_context(started([*citecast, "worker"], "Waiting for jobs"))
        reviewers = hire(admin, options.reviewers)
        admin.ask(f"/patents/{reviewers[0].patents[0]}/neighbourhood")
        while trains and not is_training(admin):
            time.sleep(0.5)
        passed = report(name, measure(reviewers, options, random.Random(name)))
        if trains and not is_training(admin):
            sys.exit("training ended before the reviewers did; use a larger corpus or fewer --seconds")
        # What a server queues as it starts would stand in the way of the training.
        for job in admin.ask("/jobs"):
            admin.ask(f"/jobs/{job['id']}/cancel", {})
        return passed


def is_training(admin: Client) -> bool:
    jobs = admin.ask("/jobs")
    if not any(job["state"] in ("queued", "running") for job in jobs):
        sys.exit(f"no job is left to train: {jobs}")
    return any(job["stage"] and job["stage"]["name"].startswith("Training") for job in jobs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("binary")
    parser.add_argument("data", type=Path)
    parser.add_argument("--reviewers", type=int, default=50)
    parser.add_argument("--pace", type=float, default=5, help="a reviewer's mean seconds on a patent")
    parser.add_argument("--seconds", type=int, default=30, help="of each phase")
    parser.add_argument("--apart", action="store_true", help="train in a `citecast worker`, not inside the server")
    parser.add_argument("--no-explanations", action="store_true", help="ask for none")
    options = parser.parse_args()
    print(f"{options.reviewers} reviewers, each deciding on a patent every {options.pace:g} s")
    with tempfile.TemporaryDirectory() as scratch:
        citecast = [options.binary, "--data", shutil.copytree(options.data, f"{scratch}/data")]
        token = subprocess.check_output([*citecast, "token", "create", "Admin", "--role", "admin"], text=True).strip()
        passed = phase("at rest", citecast, token, options)
        # No model of this seed is stored. The job outlasts the command that queues it.
        with started([*citecast, "run", "--queue", "--seed", "987654"], "Waiting for job"):
            passed &= phase("training", citecast, token, options)
    sys.exit(not passed)


if __name__ == "__main__":
    main()
