#!/usr/bin/env python3
"""Measures the time and memory that a gate takes on two files of 100,000 replies of 1 kB.

Exits with 1 if a result misses its target. The files are generated in a temporary folder.
"""

import argparse
import json
import random
import subprocess
import sys
import tempfile
from pathlib import Path

from reading import ROOT, measure

REPLIES = 100_000
CHARACTERS = 1000
MAX_SECONDS = 5
MAX_MEGABYTES = 300
WORDS = ("the", "model", "answers", "a", "question", "about", "rivers,", "and", "stops.\n")


def write_replies(path: Path, changes: bool) -> Path:
    """Writes one line at a time, because a child's peak memory includes this process's."""
    prose = " ".join(random.Random(0).choices(WORDS, k=REPLIES))
    with path.open("w") as file:
        for i in range(REPLIES):
            text = prose[i : i + CHARACTERS]
            if changes and i % 10 == 0:
                text = text[: CHARACTERS // 2] + text[CHARACTERS // 2 :].upper()
            message = {"role": "assistant", "content": text}
            reply = {
                "id": f"chatcmpl-{path.stem}{i}",
                "object": "chat.completion",
                "model": "demo",
                "choices": [{"index": 0, "message": message, "finish_reason": "stop"}],
                "usage": {"prompt_tokens": 20, "completion_tokens": 250},
            }
            row = {"id": f"q{i}", "prompt": f"What is question {i}?", "response": reply}
            file.write(json.dumps(row) + "\n")
    return path


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", nargs="?", type=Path, default=ROOT / "build" / "reproaudit")
    binary = parser.parse_args().binary
    with tempfile.TemporaryDirectory() as folder:
        base = write_replies(Path(folder, "base.jsonl"), changes=False)
        head = write_replies(Path(folder, "head.jsonl"), changes=True)
        command = [binary, "gate", base, head, "--format", "json"]
        verdict = subprocess.run(command, capture_output=True, check=False).stdout
        outputs = json.loads(verdict)["outputs"]
        if (outputs["compared"], outputs["changed"]) != (REPLIES, REPLIES // 10):
            sys.exit(f"wrong counts: {outputs['changed']} of {outputs['compared']} changed")
        cost = measure(command, 5)
    print(f"time   {cost.seconds:6.1f} s   target {MAX_SECONDS}")
    print(f"memory {cost.megabytes:6.0f} MB  target {MAX_MEGABYTES}")
    return int(cost.seconds > MAX_SECONDS or cost.megabytes > MAX_MEGABYTES)


if __name__ == "__main__":
    sys.exit(main())
