#!/bin/sh
# Benchmarks two checkouts in interleaved rounds, and gates the second against the first.
#
#   gate.sh BASE-FOLDER HEAD-FOLDER OUTPUT-FOLDER
#
# Run the base's copy of this script. It takes the benchmark and the policy from the base too, so
# that a change cannot loosen its own gate:
#
#   BASE-FOLDER/ci/benchmark.sh   given a checkout, launches it once and prints its results
#   BASE-FOLDER/ci/policy.json    the tolerances
set -eu
base=$1
head=$2
output=$3

mkdir -p "$output"
mkdir "$output/base" "$output/head" # fails on old results, which would be read as more rounds

for round in $(seq -w 1 "${ROUNDS:-32}"); do
    # The order within each round must be random: the error rate rests on it.
    for side in $(shuf -e base head); do
        if [ "$side" = base ]; then checkout=$base; else checkout=$head; fi
        "$base/ci/benchmark.sh" "$checkout" >"$output/$side/round-$round.json"
    done
done

reproaudit gate "$output/base" "$output/head" --interleaved \
    --policy "$base/ci/policy.json" --allow capability_gap \
    -o "$output/gate.md" -o "$output/gate.json" -o "$output/gate.xml"
