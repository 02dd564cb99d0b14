#!/usr/bin/env python3
"""Time embedding, linking and training against the Python tools, on the same input. Prints JSON.

vector_speed.py CITECAST embed TEXTS.txt         needs sentence-transformers and onnxruntime
vector_speed.py CITECAST neighbors VECTORS.npy   needs hnswlib
vector_speed.py CITECAST whole FOLDER            PatentsView tables; needs pandas and sentence-transformers
vector_speed.py CITECAST generated [--device cuda --shape bert-large --documents N --rows N --size small]
                                                 needs torch and transformers, and no network

In the first three, citecast's time covers its whole process; a peer's leaves out start-up and files.
"""

import argparse
import json
import os
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

THREADS = os.cpu_count() or 1
K = 100
BLOCK = 1500
# Layers, width and heads, as in `citecast bench`.
SHAPES = {"tiny": (2, 64, 4), "minilm": (6, 384, 12), "bert-base": (12, 768, 12), "bert-large": (24, 1024, 16)}
# Layers, width and heads of `--size`; then the subgraphs in a training step, and the length of their walks.
SIZES = {"tiny": (2, 32, 2), "small": (4, 128, 4), "medium": (8, 512, 8), "base": (12, 768, 12)}
STEP, WALK = 64, 42

Figures = dict[str, float]


def timed(work: Callable[[], Any]) -> tuple[Any, Figures]:
    def clocks() -> Any:
        return np.array([time.perf_counter(), sum(os.times()[:4])])

    start = clocks()
    result = work()
    seconds, cpu_seconds = clocks() - start
    return result, {"seconds": seconds, "cpu_seconds": cpu_seconds}


def run_citecast(citecast: Path, *arguments: str | Path) -> tuple[Any, Figures]:
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder, "out.npy")
        _, figures = timed(lambda: subprocess.run([citecast, "--device", "cpu", *arguments, "--out", out], check=True))
        return np.load(out), figures


def embed(citecast: Path, path: Path) -> dict[str, Figures]:
    import onnxruntime
    from huggingface_hub import hf_hub_download
    from sentence_transformers import SentenceTransformer

    texts = path.read_text(encoding="utf-8").removesuffix("\n").split("\n")
    if len(set(texts)) < len(texts):
        raise SystemExit(f"{path} repeats a text. citecast reads each only once, which would flatter it")
    model = SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2", device="cpu")
    model.encode(texts[:8])
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = THREADS
    onnx = hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model_quantized.onnx")
    session = onnxruntime.InferenceSession(onnx, options)

    def onnx_int8() -> Any:
        vectors = np.empty_like(reference)
        by_length = np.argsort([len(text) for text in texts])
        for rows in np.array_split(by_length, max(len(texts) // 8, 1)):
            batch = model.tokenizer([texts[row] for row in rows], padding=True, truncation=True, return_tensors="np")
            vectors[rows] = np.einsum("btd,bt->bd", session.run(None, dict(batch))[0], batch["attention_mask"])
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)

    def rated(vectors: Any, figures: Figures) -> Figures:
        cosines = np.einsum("nd,nd->n", vectors, reference, dtype=float)
        rate = len(texts) / figures["seconds"]
        return figures | {"per_second": rate, "mean_cosine": cosines.mean(), "least_cosine": cosines.min()}

    reference, figures = timed(lambda: model.encode(texts))
    return {
        "sentence_transformers": rated(reference, figures),
        "onnx_int8": rated(*timed(onnx_int8)),
        "citecast": rated(*run_citecast(citecast, "embed", path)),
        "citecast_exact": rated(*run_citecast(citecast, "--precision", "exact", "embed", path)),
    }


def neighbors(citecast: Path, path: Path) -> dict[str, Figures]:
    import hnswlib

    vectors = np.load(path)

    def grow_index() -> Any:
        """Each block asks the index and then joins it, so only earlier rows are found."""
        index = hnswlib.Index("ip", vectors.shape[1])
        index.init_index(len(vectors), M=16, ef_construction=100)
        index.set_ef(128)
        found = np.full((len(vectors), K), -1)
        for start in range(0, len(vectors), BLOCK):
            block = vectors[start : start + BLOCK]
            if start:
                found[start : start + BLOCK] = index.knn_query(block, K, num_threads=THREADS)[0]
            index.add_items(block, num_threads=THREADS)
        return found

    def rated(found: Any, figures: Figures) -> Figures:
        """Recall over 20 rows of every block. A row as similar as the true K-th counts as found."""
        hits = []
        for start in range(BLOCK, len(vectors), BLOCK):
            similarities = vectors[start : start + BLOCK : BLOCK // 20] @ vectors[:start].T
            rows = found[start : start + BLOCK : BLOCK // 20]
            floors = np.partition(similarities, -K)[:, -K, None] - 1e-6
            hits.append((np.take_along_axis(similarities, rows, 1) >= floors) & (rows >= 0))
        return figures | {"recall": float(np.concatenate(hits).mean())}

    return {
        "hnswlib": rated(*timed(grow_index)),
        "citecast": rated(*run_citecast(citecast, "neighbors", path, "--k", str(K), "--block", str(BLOCK))),
    }


def whole(citecast: Path, path: Path) -> dict[str, Figures]:
    """`citecast run`, from files to shortlist and back-test, beside only the first step of a Python pipeline."""
    import pandas as pd
    from sentence_transformers import SentenceTransformer

    tables = (path / f"{name}.tsv.zip" for name in ("g_patent", "g_patent_abstract"))
    grants, abstracts = (pd.read_csv(table, sep="\t", dtype=str) for table in tables)
    patents = grants.merge(abstracts)
    texts = list(patents.patent_title + ". " + patents.patent_abstract)
    model = SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2", device="cpu")
    with tempfile.TemporaryDirectory() as data:
        command: list[str | Path] = [citecast, "--device", "cpu", "--data", data, "run", path]
        return {
            "sentence_transformers": timed(lambda: model.encode(texts))[1],
            "citecast": timed(lambda: subprocess.check_output(command))[1],
        }


def torch_training(device: str, size: str) -> Figures:
    """The transformer alone, on ready tensors: citecast's step also samples, walks and embeds its subgraphs."""
    import torch

    layers, width, heads = SIZES[size]
    layer = torch.nn.TransformerEncoderLayer(width, heads, 2 * width, 0.0, batch_first=True)
    model = torch.nn.TransformerEncoder(layer, layers).to(device)
    optimiser = torch.optim.AdamW(model.parameters())
    batch = torch.rand(STEP, WALK, width, device=device)
    padding = (torch.arange(WALK, device=device) >= WALK - 4).expand(STEP, WALK)

    def step() -> float:
        optimiser.zero_grad()
        loss = model(batch, src_key_padding_mask=padding).square().mean()
        loss.backward()
        optimiser.step()
        return float(loss.detach())

    seconds = float(np.median([timed(step)[1]["seconds"] for _ in range(24)]))
    return {"seconds": seconds, "per_second": STEP / seconds}


def generated(citecast: Path, device: str, shape: str, documents: int, rows: int, size: str) -> dict[str, Figures]:
    """`citecast bench` beside PyTorch, with random weights and inputs of the same sizes."""
    import torch
    from transformers import BertConfig, BertModel

    sizes = ["--shape", shape, "--documents", str(documents), "--rows", str(rows), "--size", size]
    report = subprocess.check_output([citecast, "--device", device, "--format", "json", "bench", *sizes])
    figures = {
        f"citecast_{stage['stage']}": {key: stage[key] for key in ("seconds", "per_second", "agreement")}
        for stage in json.loads(report)
    }

    torch.manual_seed(0)
    figures["torch_train"] = torch_training(device, size)
    torch.set_grad_enabled(False)
    layers, width, heads = SHAPES[shape]
    config = {"hidden_size": width, "intermediate_size": 4 * width, "num_hidden_layers": layers}
    model = BertModel(BertConfig.from_dict(config | {"num_attention_heads": heads}), add_pooling_layer=False).eval()
    lengths = torch.randint(62, 252, (documents,)).sort().values

    def encode(lengths: Any) -> None:
        """Batches of 32 by length, as sentence-transformers makes them."""
        for batch in lengths.split(32):
            mask = (torch.arange(int(batch.max())) < batch[:, None]).to(device)
            states = model(input_ids=torch.randint_like(mask, 5000, dtype=torch.long), attention_mask=mask)[0]
            (states * mask[..., None]).sum(1).cpu()

    for dtype in [torch.float32] if device == "cpu" else [torch.float32, torch.float16]:
        torch.nn.Module.to(model, device, dtype)
        encode(lengths[:32])
        seconds = timed(partial(encode, lengths))[1]["seconds"]
        figures[f"{dtype}_embed"] = {"seconds": seconds, "per_second": documents / seconds}

    vectors = torch.nn.functional.normalize(torch.randn(rows, width, device=device))

    def link() -> None:
        for start in range(BLOCK, rows, BLOCK):
            (vectors[start : start + BLOCK] @ vectors[:start].T).topk(K).indices.cpu()

    seconds = timed(link)[1]["seconds"]
    return figures | {"torch_link": {"seconds": seconds, "per_second": rows / seconds}}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("citecast", type=Path)
    tasks = parser.add_subparsers(required=True)
    for task in (embed, neighbors, whole):
        on_file = tasks.add_parser(task.__name__)
        on_file.add_argument("path", type=Path)
        on_file.set_defaults(task=task)
    on_random = tasks.add_parser("generated")
    on_random.add_argument("--device", default="cpu")
    on_random.add_argument("--shape", choices=SHAPES, default="minilm")
    on_random.add_argument("--documents", type=int, default=256)
    on_random.add_argument("--rows", type=int, default=20_000)
    on_random.add_argument("--size", choices=SIZES, default="tiny")
    on_random.set_defaults(task=generated)
    arguments = vars(parser.parse_args())
    figures = arguments.pop("task")(**arguments)
    print(json.dumps({name: {key: round(value, 6) for key, value in row.items()} for name, row in figures.items()}))


if __name__ == "__main__":
    main()
