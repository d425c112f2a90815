#!/bin/sh
# One launch of the checkout in $1. Replace this with your own: any format that reproaudit reads.
set -eu
exec "$1/build/bin/llama-bench" -m "$MODEL" -p 512 -n 128 -r 5 -o json
