"""Writes seeds for the readers target: other tools' files, packed files and descriptions."""

import gzip
import json
import re
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT / "tests" / "cli"))
import tools  # noqa: E402

tools.ITEMS = 5
seeds = {tool.__name__: tool(0.6, False)[1] for tool in tools.CAN_FAIL + tools.CANNOT_FAIL}
sample, reader = re.findall(r"```json\n(.*?)```", (ROOT / "docs/readers.md").read_text(), re.S)
seeds["described"] = f"[{reader}]\f{sample}"
seeds["gzip"] = gzip.compress(sample.encode())
seeds["zip"] = tools.zipped({"a/1.json": {"f1": 0.5}, "a/2.json.gz": seeds["gzip"]})
for name, seed in seeds.items():
    text = seed if isinstance(seed, bytes | str) else json.dumps(seed)
    Path(sys.argv[1], name).write_bytes(text if isinstance(text, bytes) else text.encode())
