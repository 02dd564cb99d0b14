#!/usr/bin/env python3
"""Time `citecast import` against pandas and lxml. Prints JSON. Needs numpy, pandas, pyarrow and lxml.

import_speed.py CITECAST tables FOLDER [--patents N]   generates PatentsView tables there, unless they exist
import_speed.py CITECAST xml WEEK.xml
"""

import argparse
import json
import os
import subprocess
import tempfile
import time
import zipfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from lxml import etree
from pyarrow import csv

FIRST_NUMBER = 3_000_000
BATCH = 100_000
CITATIONS_PER_PATENT = 17
CLASSES_PER_PATENT = 6
# One patent in eight is in H04.
GROUPS = np.array(["H04L9/00", "G06F3/01", "A61B5/00", "H01L21/02", "B60W30/00", "C07D401/12", "G01N33/50", "F16H1/00"])
SENTENCE = "A signal is received by unit {}, compared with a stored value and passed on when it differs. "
CITATIONS = "g_us_patent_citation"

Columns = dict[str, Any]
Timing = dict[str, float]


def batches(patents: int) -> Iterator[dict[str, Columns]]:
    random = np.random.default_rng(0)

    def dates(rows: Any) -> Any:
        return np.datetime64("1976-01-06") + (rows * 2556 // patents * 7).astype("timedelta64[D]")

    def numbers(rows: Any) -> Any:
        return pa.array(FIRST_NUMBER + rows).cast(pa.string())

    for start in range(0, patents, BATCH):
        rows = np.arange(start, min(start + BATCH, patents))
        citing, classed = rows.repeat(CITATIONS_PER_PATENT), rows.repeat(CLASSES_PER_PATENT)
        cited = (citing * random.random(len(citing)) ** 0.3).astype(int)
        yield {
            "g_patent": {
                "patent_id": numbers(rows),
                "patent_type": pa.repeat("utility", len(rows)),
                "patent_date": dates(rows),
                "patent_title": [f"Method and apparatus for handling a signal in unit {row}" for row in rows],
            },
            "g_patent_abstract": {
                "patent_id": numbers(rows),
                "patent_abstract": [SENTENCE.format(row) * 7 for row in rows],
            },
            "g_cpc_current": {
                "patent_id": numbers(classed),
                "cpc_sequence": np.arange(len(classed)) % CLASSES_PER_PATENT,
                "cpc_group": pa.array(GROUPS).take(random.integers(len(GROUPS), size=len(classed))),
            },
            CITATIONS: {
                "patent_id": numbers(citing),
                "citation_sequence": np.arange(len(citing)) % CITATIONS_PER_PATENT,
                "citation_patent_id": numbers(cited),
                "citation_date": dates(cited),
                "record_name": pa.repeat("Notional et al.", len(citing)),
                "wipo_kind": pa.repeat("B2", len(citing)),
                "citation_category": pa.array(["cited by examiner", "cited by applicant"]).take(cited % 2),
            },
        }


def generate(folder: Path, patents: int) -> None:
    folder.mkdir(parents=True)
    archives: dict[str, tuple[zipfile.ZipFile, Any]] = {}
    for batch in batches(patents):
        for name, columns in batch.items():
            options = csv.WriteOptions(include_header=name not in archives, delimiter="\t")
            if name not in archives:
                archive = zipfile.ZipFile(folder / f"{name}.tsv.zip", "w", zipfile.ZIP_DEFLATED, compresslevel=1)
                archives[name] = archive, archive.open(f"{name}.tsv", "w", force_zip64=True)
            text = pa.BufferOutputStream()
            csv.write_csv(pa.table(columns), text, options)
            archives[name][1].write(text.getvalue())
    for archive, member in archives.values():
        member.close()
        archive.close()


def time_import(citecast: Path, *arguments: str | Path) -> Timing:
    with tempfile.TemporaryDirectory() as data:
        start = time.perf_counter()
        process = subprocess.Popen([citecast, "--data", data, "import", *arguments], stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            raise SystemExit("the import failed")
        seconds = time.perf_counter() - start
    return {"seconds": seconds, "cpu_seconds": usage.ru_utime + usage.ru_stime, "peak_mb": usage.ru_maxrss / 1024}


def time_peer(work: Callable[[], None]) -> Timing:
    start, cpu_start = time.perf_counter(), time.process_time()
    work()
    return {"seconds": time.perf_counter() - start, "cpu_seconds": time.process_time() - cpu_start}


def tables(citecast: Path, folder: Path) -> dict[str, Timing]:
    """The citation table costs the difference between an import with it and one without."""
    citations = folder / f"{CITATIONS}.tsv.zip"
    whole = time_import(citecast, folder, "--class", "H04")
    rest = time_import(citecast, *(path for path in folder.iterdir() if path != citations), "--class", "H04")

    def read() -> None:
        for _ in pd.read_csv(citations, sep="\t", dtype=str, chunksize=1_000_000):
            pass

    share = {key: whole[key] - rest[key] for key in ("seconds", "cpu_seconds")}
    return {"import": whole, "import_citation_table": share, "pandas_citation_table": time_peer(read)}


def xml(citecast: Path, week: Path) -> dict[str, Timing]:
    def parse() -> None:
        parser = etree.XMLParser(resolve_entities=False, huge_tree=True)
        for document in week.read_bytes().split(b"<?xml ")[1:]:
            etree.fromstring(b"<?xml " + document, parser)

    return {"import": time_import(citecast, week), "lxml": time_peer(parse)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("citecast", type=Path)
    parser.add_argument("task", choices=["tables", "xml"])
    parser.add_argument("path", type=Path)
    parser.add_argument("--patents", type=int, default=900_000)
    arguments = parser.parse_args()
    if arguments.task == "tables" and not arguments.path.exists():
        generate(arguments.path, arguments.patents)
        print("Generated. Run this again to time the import.")
        return
    timings = (tables if arguments.task == "tables" else xml)(arguments.citecast, arguments.path)
    print(json.dumps({name: {key: round(value, 2) for key, value in t.items()} for name, t in timings.items()}))


if __name__ == "__main__":
    main()
