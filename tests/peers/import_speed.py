#!/usr/bin/env python3
"""Time `citecast import` against pandas and lxml, and `citecast update` against a full run.

Prints JSON. Needs numpy, pandas, pyarrow and lxml. The first call generates its input in FOLDER.

import_speed.py CITECAST tables FOLDER [--patents N]
import_speed.py CITECAST week FOLDER [--patents N]    uses the encoder that CITECAST_ENCODER names
import_speed.py CITECAST xml WEEK.xml
"""

import argparse
import json
import os
import shutil
import subprocess
import tempfile
import threading
import time
import zipfile
from collections.abc import Callable, Iterator
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from lxml import etree
from pyarrow import compute as pc
from pyarrow import csv

FIRST_NUMBER = 3_000_000
BATCH = 100_000
CITATIONS_PER_PATENT = 17
CLASSES_PER_PATENT = 6
# One patent in eight is in H04.
GROUPS = np.array(["H04L9/00", "G06F3/01", "A61B5/00", "H01L21/02", "B60W30/00", "C07D401/12", "G01N33/50", "F16H1/00"])
# Abstracts are words drawn as often as in prose, so that they pack no better than real ones.
VOCABULARY, ABSTRACT_WORDS = 20_000, 110
OWNERS, INVENTORS, INVENTORS_PER_PATENT = 400_000, 4_000_000, 3
# Titles draw on one of many small topics, so that patents have neighbours.
TOPICS, TOPIC_WORDS, TITLE_WORDS = 400, 12, 6
WORDS = [a + b for a in "abcdefghijklmnopqrstuvwxyz" for b in "aeiou"]
FIRST_DAY = np.datetime64("1976-01-06")
WEEKS = 2557
GRANTS_IN_WEEK = 7000
CITATIONS = "g_us_patent_citation"

Columns = dict[str, Any]
Timing = dict[str, float]


TOPIC_LISTS = np.random.default_rng(0).choice(WORDS, (TOPICS, TOPIC_WORDS))


def titles(rows: Any) -> list[str]:
    picks = np.random.default_rng(rows[0]).integers(TOPIC_WORDS, size=(len(rows), TITLE_WORDS))
    return [" ".join(words) for words in TOPIC_LISTS[rows[:, None] % TOPICS, picks].tolist()]


def vocabulary() -> Any:
    random = np.random.default_rng(0)
    return pa.array(["".join(random.choice(WORDS, 1 + int(np.log10(rank + 1) / 1.3))) for rank in range(VOCABULARY)])


def skewed(random: np.random.Generator, limit: int, size: int) -> Any:
    """Whole numbers below `limit`, each about as often as one over its size."""
    return (limit ** random.random(size)).astype(int) - 1


def phrases(words: Any, length: int) -> Any:
    return pc.binary_join(pa.ListArray.from_arrays(np.arange(0, len(words) + 1, length, dtype=np.int32), words), " ")


def batches(patents: int) -> Iterator[dict[str, Columns]]:
    random = np.random.default_rng(0)

    words = vocabulary()

    def dates(rows: Any) -> Any:
        return FIRST_DAY + (rows * WEEKS // patents * 7).astype("timedelta64[D]")

    def numbers(rows: Any) -> Any:
        return pa.array(FIRST_NUMBER + rows).cast(pa.string())

    for start in range(0, patents, BATCH):
        rows = np.arange(start, min(start + BATCH, patents))
        citing, classed = rows.repeat(CITATIONS_PER_PATENT), rows.repeat(CLASSES_PER_PATENT)
        invented = rows.repeat(INVENTORS_PER_PATENT)
        cited = (citing * random.random(len(citing)) ** 0.3).astype(int)
        yield {
            "g_patent": {
                "patent_id": numbers(rows),
                "patent_type": pa.repeat("utility", len(rows)),
                "patent_date": dates(rows),
                "patent_title": titles(rows),
            },
            "g_patent_abstract": {
                "patent_id": numbers(rows),
                "patent_abstract": phrases(
                    words.take(skewed(random, VOCABULARY, len(rows) * ABSTRACT_WORDS)), ABSTRACT_WORDS
                ),
            },
            "g_assignee_disambiguated": {
                "patent_id": numbers(rows),
                "disambig_assignee_organization": [
                    f"Notional Works {n}, Inc." for n in skewed(random, OWNERS, len(rows))
                ],
            },
            "g_inventor_disambiguated": {
                "patent_id": numbers(invented),
                "disambig_inventor_name_first": pa.repeat("Ada J.", len(invented)),
                "disambig_inventor_name_last": numbers(random.integers(INVENTORS, size=len(invented))),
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


def generate(folder: Path, patents: int, leave_out: tuple[str, ...] = ()) -> None:
    folder.mkdir(parents=True)
    archives: dict[str, tuple[zipfile.ZipFile, Any]] = {}
    for batch in batches(patents):
        for name in leave_out:
            del batch[name]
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


def generate_week(folder: Path, patents: int) -> None:
    """The week after the tables end. As in the tables, one grant in eight is in H04; the others only cite."""
    random = np.random.default_rng(1)
    day = str(FIRST_DAY + np.timedelta64(WEEKS, "W")).replace("-", "")
    rows = np.arange(patents, patents + GRANTS_IN_WEEK)
    with zipfile.ZipFile(folder / f"ipg{day[2:]}.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        documents = []
        for row, title in zip(rows, titles(rows), strict=True):
            group = GROUPS[row % len(GROUPS)]
            cited = FIRST_NUMBER + random.integers(patents, size=CITATIONS_PER_PATENT)
            documents.append(
                f"<us-patent-grant><us-bibliographic-data-grant><publication-reference>"
                f"<doc-number>{FIRST_NUMBER + row}</doc-number><date>{day}</date></publication-reference>"
                f"<classification-ipc><main-classification>{group}</main-classification></classification-ipc>"
                f"<invention-title>{title}</invention-title>"
                + "".join(
                    f"<us-citation><patcit><country>US</country><doc-number>{n}</doc-number></patcit></us-citation>"
                    for n in cited
                )
                + "</us-bibliographic-data-grant></us-patent-grant>\n"
            )
        archive.writestr("week.xml", "".join(documents))


def time_command(citecast: str, data: str | Path, *arguments: str | Path) -> Timing:
    start = time.perf_counter()
    process = subprocess.Popen([citecast, "--data", data, *arguments], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"citecast {arguments[0]} failed")
    seconds = time.perf_counter() - start
    return {"seconds": seconds, "cpu_seconds": usage.ru_utime + usage.ru_stime, "peak_mb": usage.ru_maxrss / 1024}


def time_import(citecast: str, *arguments: str | Path) -> Timing:
    with tempfile.TemporaryDirectory() as data:
        return time_command(citecast, data, "import", *arguments)


def time_peer(work: Callable[[], None]) -> Timing:
    start, cpu_start = time.perf_counter(), time.process_time()
    work()
    return {"seconds": time.perf_counter() - start, "cpu_seconds": time.process_time() - cpu_start}


def tables(citecast: str, folder: Path) -> dict[str, Timing]:
    """The citation table costs the difference between an import with it and one without."""
    citations = folder / f"{CITATIONS}.tsv.zip"
    whole = time_import(citecast, folder, "--class", "H04")
    rest = time_import(citecast, *(path for path in folder.iterdir() if path != citations), "--class", "H04")

    def read() -> None:
        for _ in pd.read_csv(citations, sep="\t", dtype=str, chunksize=1_000_000):
            pass

    share = {key: whole[key] - rest[key] for key in ("seconds", "cpu_seconds")}
    return {"import": whole, "import_citation_table": share, "pandas_citation_table": time_peer(read)}


def week(citecast: str, folder: Path) -> dict[str, Timing]:
    """The full run is made once and kept. Each call updates a copy of it, from a local stand-in for the portal."""
    data, record, file = folder / "data", folder / "run.json", next(folder.glob("ipg*.zip"))
    if not record.exists():
        shutil.rmtree(data, ignore_errors=True)
        record.write_text(json.dumps(time_command(citecast, data, "run", folder / "tables")))

    class Portal(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            listed = {"fileName": file.name, "fileSize": file.stat().st_size, "fileDownloadURI": f"{url}/file"}
            listing = {"bulkDataProductBag": [{"productFileBag": {"fileDataBag": [listed]}}]}
            self.send_response(200)
            self.end_headers()
            self.wfile.write(file.read_bytes() if self.path == "/file" else json.dumps(listing).encode())

    with HTTPServer(("127.0.0.1", 0), Portal) as server, tempfile.TemporaryDirectory() as copy:
        url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        shutil.copytree(data, copy, dirs_exist_ok=True)
        update = time_command(citecast, copy, "update", "--class", "H04", "--portal-url", url, "--uspto-key", "none")
        server.shutdown()
    return {"run": json.loads(record.read_text()), "update": update}


def xml(citecast: str, week: Path) -> dict[str, Timing]:
    def parse() -> None:
        parser = etree.XMLParser(resolve_entities=False, huge_tree=True)
        for document in week.read_bytes().split(b"<?xml ")[1:]:
            etree.fromstring(b"<?xml " + document, parser)

    return {
        "import": time_import(citecast, week),
        "import_with_descriptions": time_import(citecast, week, "--descriptions"),
        "lxml": time_peer(parse),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("citecast")
    parser.add_argument("task", choices=["tables", "week", "xml"])
    parser.add_argument("path", type=Path)
    parser.add_argument("--patents", type=int, default=300_000)
    arguments = parser.parse_args()
    # A child's peak memory counts its parent's at the fork, so generating and timing are separate calls.
    if arguments.task != "xml" and not arguments.path.exists():
        if arguments.task == "tables":
            generate(arguments.path, arguments.patents)
        else:
            generate(
                arguments.path / "tables",
                arguments.patents,
                leave_out=("g_patent_abstract", "g_assignee_disambiguated", "g_inventor_disambiguated"),
            )
            generate_week(arguments.path, arguments.patents)
        print("Generated. Run this again for the timings.")
        return
    timings = {"tables": tables, "week": week, "xml": xml}[arguments.task](arguments.citecast, arguments.path)
    print(json.dumps({name: {key: round(value, 2) for key, value in t.items()} for name, t in timings.items()}))


if __name__ == "__main__":
    main()
