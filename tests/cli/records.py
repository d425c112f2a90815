"""Helpers that write small run records and policies into the test's scratch folder."""

from support import audit, gate, reproaudit, write


def record(results, **fields):
    return {"results": results, **fields}


def rounds(*, pairing=None, **columns):
    """A record with rounds. Each keyword names a quantity and lists its value in each round."""
    names = list(columns)
    launches = zip(*columns.values(), strict=True)
    content = {"rounds": [{"results": dict(zip(names, v, strict=True))} for v in launches]}
    return content | ({"pairing": pairing} if pairing else {})


def files(*runs, prefix="r"):
    """Writes records, or bare results, as r1.json, r2.json and so on. Returns the paths."""
    return [
        write(f"{prefix}{i}.json", run if {"results", "rounds"} & run.keys() else record(run))
        for i, run in enumerate(runs, 1)
    ]


def flags_for(policy):
    """The --policy flag for a policy that is given as a dict or a path."""
    if policy is None:
        return []
    return ["--policy", write("policy.json", policy) if isinstance(policy, dict) else policy]


def audited(*runs, policy=None):
    return audit(*files(*runs), *flags_for(policy))


def gated(base, head, *flags, policy=None):
    return gate(*files(base, head), *flags_for(policy), *flags)


def rule(match="*", **criteria):
    return {"rules": [{"match": match, **criteria}]}


def frozen(*pilots, policy=None, flags=()):
    """Freezes a policy from pilot runs. Returns the policy's file name and the warnings."""
    paths = files(*pilots, prefix="pilot")
    result = reproaudit("freeze", *paths, *flags_for(policy), *flags, "-o", "frozen.json")
    assert (result.returncode, result.stdout) == (0, ""), result.stderr
    return "frozen.json", result.stderr


def table_rows(markdown, first_header="quantity"):
    """The rows, header included, of the first table whose first column is `first_header`."""
    rows = []
    for line in markdown.splitlines():
        cells = [cell.strip() for cell in line.split("|")[1:-1]]
        if rows and not line.startswith("|"):
            break
        if (rows or cells[:1] == [first_header]) and set(line) - set("|-:"):
            rows.append(cells)
    return rows
