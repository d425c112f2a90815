"""Bundles, and the ways in which they are changed after they were made."""

import hashlib
import json
from pathlib import Path

from records import files, rounds
from support import reproaudit, write


def bundled(*arguments, folder="b", **options):
    result = reproaudit(*arguments, "--bundle", folder, **options)
    assert result.returncode != 2, result.stderr
    return Path(folder)


def small_gate(*flags):
    """A bundle with every kind of file, and a figure that shows in no report."""
    base = rounds(pairing="p", tps=[100, 103, 98], ppl=[7.5, 7.5, 7.5]) | {"note": "take 4"}
    head = rounds(pairing="p", tps=[91, 95, 96.5], ppl=[7.5, 7.5, 7.5])
    policy = write("p.json", {"default": {"tolerance": "3%"}, "note": "try 2"})
    return bundled("gate", *files(base, head), "--policy", policy, *flags)


def contents(folder):
    paths = sorted(path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def copied(source):
    """A copy that can be changed, even from a source tree that is read-only."""
    for name, data in contents(source).items():
        Path("b", name).parent.mkdir(parents=True, exist_ok=True)
        write(Path("b", name), data)
    return Path("b")


def sum_again(folder):
    """What someone does who hopes that a change will not show."""
    listed = {name: data for name, data in contents(folder).items() if name != "SHA256SUMS"}
    lines = [f"{hashlib.sha256(data).hexdigest()}  {name}\n" for name, data in listed.items()]
    write(folder / "SHA256SUMS", "".join(lines))


def replace(folder, name, old, new):
    text = (folder / name).read_text()
    assert old in text
    write(folder / name, text.replace(old, new, 1))
    sum_again(folder)


def restate(folder, **members):
    """Changes the manifest. None takes a member out."""
    manifest = json.loads((folder / "bundle.json").read_text()) | members
    write(folder / "bundle.json", {k: v for k, v in manifest.items() if v is not None})
    sum_again(folder)


def verified(folder):
    result = reproaudit("verify", folder)
    assert (result.returncode, result.stderr) == (0, ""), result.stdout
    assert result.stdout.startswith("verified: ")
    return result.stdout


def mismatch(folder):
    result = reproaudit("verify", folder)
    assert (result.returncode, result.stderr) == (1, ""), result.stdout
    assert result.stdout.startswith("mismatch: ")
    return result.stdout
