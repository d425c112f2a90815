#!/usr/bin/env python3
"""Times reading 500 MB of lm-eval samples in four files, beside a Python loop over orjson.

Needs orjson (pip install orjson). Exits with 1 if reproaudit is slower or takes 150 MB.
"""

import argparse
import hashlib
import json
import random
import statistics
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from reading import ROOT, launch

FILES = 4
FILE_BYTES = 125_000_000
MAX_MEGABYTES = 150
VOCABULARY = "the of a which is to in cell energy market “law” 12 $3.50 following true because"
WORDS = VOCABULARY.split()

# It keeps less than reproaudit does: no answers, no digests and no passages.
ORJSON_LOOP = """
import pathlib, sys, orjson
scores = {}
for path in sorted(pathlib.Path(sys.argv[1]).iterdir()):
    with path.open("rb") as file:
        for line in file:
            sample = orjson.loads(line)
            for metric in sample["metrics"]:
                scores.setdefault((path.name, metric), {})[sample["doc_id"]] = sample[metric]
print({key: sum(items.values()) / len(items) for key, items in scores.items()})
"""

Sample = dict[str, object]


class Prose:
    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.shots = "".join(f'Question: "{self(70)}"\nAnswer: {self(40)}\n\n' for _ in range(5))

    def __call__(self, words: int) -> str:
        return " ".join(self.random.choices(WORDS, k=words))


def choices(prose: Prose, shots: str) -> Sample:
    question, endings = prose(45), [prose(14) for _ in range(4)]
    scores = [[str(-30 * prose.random.random()), "False"] for _ in endings]
    return {
        "doc": {"question": question, "subject": "physics", "choices": endings, "answer": 1},
        "target": "1",
        "arguments": {
            f"gen_args_{i}": {"arg_0": shots + question, "arg_1": ending}
            for i, ending in enumerate(endings)
        },
        "resps": [[score] for score in scores],
        "filtered_resps": scores,
    }


def generation(prose: Prose) -> Sample:
    question, solution = prose(45), prose(60)
    settings = {"until": ["Question:"], "do_sample": False, "temperature": 0.0}
    return {
        "doc": {"question": question, "answer": solution},
        "target": solution,
        "arguments": {"gen_args_0": {"arg_0": prose.shots + question, "arg_1": settings}},
        "resps": [[prose(70)]],
        "filtered_resps": ["12"],
    }


TASKS: dict[str, Callable[[Prose], Sample]] = {
    "Multiple choice, five shots": lambda prose: choices(prose, prose.shots),
    "Multiple choice, no shots": lambda prose: choices(prose, ""),
    "Generation, five shots": generation,
}


def write_samples(path: Path, make: Callable[[Prose], Sample], prose: Prose) -> None:
    """The members, their order and the encoding are those of lm-eval 0.4."""
    with path.open("wb") as file:
        doc_id = 0
        while file.tell() < FILE_BYTES:
            digest = hashlib.sha256(f"{path.name}{doc_id}".encode()).hexdigest()
            sample = {"doc_id": doc_id, **make(prose), "filter": "none", "metrics": ["acc"]}
            sample |= dict.fromkeys(("doc_hash", "prompt_hash", "target_hash"), digest)
            sample["acc"] = float(prose.random.random() < 0.6)
            file.write(json.dumps(sample, ensure_ascii=False).encode() + b"\n")
            doc_id += 1


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", nargs="?", type=Path, default=ROOT / "build" / "reproaudit")
    binary = parser.parse_args().binary
    print("| Samples | reproaudit | Memory | orjson loop |\n|---|---|---|---|")
    missed = False
    for name, make in TASKS.items():
        with tempfile.TemporaryDirectory() as folder:
            for i in range(FILES):
                path = Path(folder, f"samples_task{i}_2026-01-01T00-00-00.000000.jsonl")
                write_samples(path, make, Prose(i))
            pairs = [
                (
                    launch([binary, "import", folder, "--format", "text"]),
                    launch([sys.executable, "-c", ORJSON_LOOP, folder]),
                )
                for _ in range(5)
            ]
        ours, theirs = (statistics.median(pair[i].seconds for pair in pairs) for i in (0, 1))
        megabytes = max(pair[0].megabytes for pair in pairs)
        missed |= ours >= theirs or megabytes >= MAX_MEGABYTES
        print(f"| {name} | {ours:.2f} s | {megabytes:.0f} MB | {theirs:.2f} s |", flush=True)
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
