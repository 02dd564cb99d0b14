#!/usr/bin/env python3
"""Time searches and classifier training, and score the claim parser. Prints JSON. Needs numpy and scikit-learn.

search.py queries URL TEXTS.txt             one text a line, against a running server
search.py training CITECAST LABELS.csv      columns `text` and `label` (0 or 1)
search.py parsing CITECAST LABELLED.json    rows of `text`, `features` and `relations` [from, kind, to]
"""

import csv
import json
import subprocess
import sys
import tempfile
import time
import timeit
import urllib.request
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression


def citecast(binary: str, *arguments: str) -> Any:
    return json.loads(
        subprocess.run([binary, "--format", "json", *arguments], stdout=subprocess.PIPE, check=True).stdout
    )


def queries(url: str, texts: str) -> dict[str, float]:
    def milliseconds(text: str) -> float:
        body, headers = json.dumps({"text": text}).encode(), {"content-type": "application/json"}
        started = time.perf_counter()
        with urllib.request.urlopen(urllib.request.Request(f"{url}/api/v1/search", body, headers)) as answer:
            answer.read()
        return 1000 * (time.perf_counter() - started)

    first, *rest = map(milliseconds, Path(texts).read_text().splitlines())
    return {
        "first_ms": round(first),
        "median_ms": round(np.median(rest), 1),
        "p95_ms": round(np.percentile(rest, 95), 1),
    }


def training(binary: str, labels: str) -> dict[str, float]:
    with open(labels, newline="") as file:
        rows = list(csv.DictReader(file))
    with tempfile.TemporaryDirectory() as folder:
        texts, vectors = Path(folder, "texts.txt"), Path(folder, "vectors.npy")
        texts.write_text("".join(" ".join(row["text"].split()) + "\n" for row in rows))
        subprocess.run([binary, "embed", texts, "--out", vectors], check=True)
        x, y = np.load(vectors), [row["label"] == "1" for row in rows]
    results = citecast(binary, "classify", "evaluate", labels)["results"]
    seconds = {row["embedding"]: row["training_seconds"] for row in results if row["method"] == "logistic"}
    peer = LogisticRegression(C=10, class_weight="balanced", max_iter=500)
    return {"labels": len(y), "scikit-learn": min(timeit.repeat(lambda: peer.fit(x, y), number=1, repeat=3)), **seconds}


def parsing(binary: str, labelled: str) -> dict[str, dict[str, float]]:
    """A name counts if it is the same but for case and a plural's s; a relation needs both names and its kind."""

    def plain(name: str) -> str:
        return " ".join(word.removesuffix("s") for word in name.lower().split())

    counts = {"features": np.zeros(3), "relations": np.zeros(3)}
    for claim in json.loads(Path(labelled).read_text()):
        graph = citecast(binary, "graph", "show", claim["text"])
        names = [plain(feature["name"]) for feature in graph["features"]]
        found: dict[str, set[Any]] = {
            "features": set(names),
            "relations": {(names[r["from"]], r["kind"], names[r["to"]]) for r in graph["relations"]},
        }
        wanted: dict[str, set[Any]] = {
            "features": set(map(plain, claim["features"])),
            "relations": {(plain(a), kind, plain(b)) for a, kind, b in claim["relations"]},
        }
        for what, count in counts.items():
            count += [len(found[what] & wanted[what]), len(found[what]), len(wanted[what])]
    return {what: {"precision": right / given, "recall": right / real} for what, (right, given, real) in counts.items()}


if __name__ == "__main__":
    tasks = {"queries": queries, "training": training, "parsing": parsing}
    if len(sys.argv) != 4 or sys.argv[1] not in tasks:
        sys.exit(__doc__)
    print(json.dumps(tasks[sys.argv[1]](*sys.argv[2:])))
