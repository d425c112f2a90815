#!/bin/sh
# Uses the copy that is installed under a prefix, from outside any checkout.
set -eu
prefix=$1
PATH=$prefix/bin:/usr/bin:/bin
examples=$prefix/share/doc/reproaudit/examples
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

fail() {
    echo "install: $prefix: $*" >&2
    exit 1
}

for file in bin/reproaudit share/bash-completion/completions/reproaudit \
    share/reproaudit/plan.schema.json share/doc/reproaudit/docs/run.md; do
    [ -f "$prefix/$file" ] || fail "$file is missing"
done
ls "$prefix"/share/man/man1/reproaudit.1* >/dev/null

reproaudit audit "$examples/re1/r1.json" "$examples/re1/r2.json" --allow capability_gap |
    grep -q 'Decision: \*\*capability_gap' || fail "the audit of the example went wrong"

# Through a link and with nothing on PATH, it still finds the plugins that are beside it.
ln -s "$prefix/bin/reproaudit" linked
PATH=/nowhere ./linked plugins >listed
for plugin in command kld llama-bench llama-perplexity lm-eval server toolcall; do
    grep "^$plugin " listed | grep -qv Broken || fail "the plugin $plugin does not answer"
done

reproaudit run "$examples/plugin/plan.json" --out results --allow capability_gap >/dev/null 2>&1 || true
grep -q '"packed_bytes"' results/r2.json || fail "the example plugin's plan did not run"
reproaudit run --base 'sleep 0.01' --head 'sleep 0.1' --out gate 2>/dev/null |
    grep -q 'Gate: \*\*regression' || fail "the gate of two commands went wrong"
echo "install: $prefix works"
