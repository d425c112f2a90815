"""Makes git repositories whose commits have known results."""

import hashlib
import subprocess
from pathlib import Path

from plans import command
from support import folder, write

# Prints the commit's speed with up to 0.5% of noise, and its perplexity.
BENCH = """\
read speed ppl <built
noise=$(($(od -An -N2 -tu2 /dev/urandom) % 1000))
echo "{\\"tg_tps\\": $((speed * (99500 + noise)))e-5, \\"ppl\\": $ppl}"
"""
BUILD = "test ! -e broken && cp source built"


def git(*arguments, **options):
    return subprocess.check_output(["git", *map(str, arguments)], text=True, **options).strip()


def commit(files, message="change", cwd="."):
    """Writes the files, or removes those that are None, and returns the new commit's hash."""
    for name, content in files.items():
        Path(cwd, name).unlink(missing_ok=True)
        if content is not None:
            folder(cwd, {name: content})
    git("add", "--all", "--", *files, cwd=cwd)
    git("commit", "--quiet", "--allow-empty", "-m", message, cwd=cwd)
    return git("rev-parse", "HEAD", cwd=cwd)


def new_repository(path="."):
    git("init", "--quiet", "--initial-branch=main", path)


def history(speeds, broken=(), ppls=None):
    """A repository in the current folder with one commit for each speed. Returns their hashes."""
    new_repository()
    write("bench.sh", BENCH)
    hashes = []
    for number, speed in enumerate(speeds):
        files = {"source": f"{speed} {ppls[number] if ppls else 9.5}\n", "bench.sh": BENCH}
        if number in broken or Path("broken").exists():
            files["broken"] = "" if number in broken else None
        hashes.append(commit(files, f"commit {number}"))
    return hashes


def bench_plan(path="plan.json", **keys):
    content = {"measurements": {"m": command("sh", "bench.sh", output="stdout")}} | keys
    return write(path, content)


def snapshot(top=".", leave_out=("out",)):
    """Every file of the checkout and of its repository, with its contents and its time."""
    return {
        str(path): (hashlib.sha256(path.read_bytes()).hexdigest(), path.stat().st_mtime_ns)
        for path in Path(top).rglob("*")
        if path.is_file() and path.relative_to(top).parts[0] not in leave_out
    }
