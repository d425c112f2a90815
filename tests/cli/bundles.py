"""Makes, copies, changes and verifies bundles."""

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
    """A bundle with every kind of file. Its sources have notes that no report shows."""
    base = rounds(pairing="p", tps=[100, 103, 98], ppl=[7.5, 7.5, 7.5]) | {"note": "take 4"}
    head = rounds(pairing="p", tps=[91, 95, 96.5], ppl=[7.5, 7.5, 7.5])
    policy = write("p.json", {"default": {"tolerance": "3%"}, "note": "try 2"})
    return bundled("gate", *files(base, head), "--policy", policy, *flags)


def contents(folder):
    paths = sorted(path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def copied(source, folder="b"):
    """A copy that can be changed, even if the source tree is read-only."""
    for name, data in contents(source).items():
        Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
        write(Path(folder, name), data)
    return Path(folder)


def update_sums(folder):
    """Writes SHA256SUMS again, as someone would who wants to hide an edit."""
    listed = {name: data for name, data in contents(folder).items() if name != "SHA256SUMS"}
    lines = [f"{hashlib.sha256(data).hexdigest()}  {name}\n" for name, data in listed.items()]
    write(folder / "SHA256SUMS", "".join(lines))


def rewrite(folder, name, content):
    write(folder / name, content)
    update_sums(folder)


def replace(folder, name, old, new, count=1):
    text = (folder / name).read_text()
    assert old in text
    rewrite(folder, name, text.replace(old, new, count))


def change_manifest(folder, **members):
    """A value of None removes the member."""
    manifest = json.loads((folder / "bundle.json").read_text()) | members
    rewrite(folder, "bundle.json", {k: v for k, v in manifest.items() if v is not None})


def verified(folder, *flags):
    result = reproaudit("verify", folder, *flags)
    assert (result.returncode, result.stderr) == (0, ""), result.stdout
    assert result.stdout.startswith("verified: ")
    return result.stdout


def mismatch(folder, *flags):
    result = reproaudit("verify", folder, *flags)
    assert (result.returncode, result.stderr) == (1, ""), result.stdout
    assert result.stdout.startswith("mismatch: ")
    return result.stdout
