#!/bin/sh
# Runs the command-line tests for make check, which sets PYTHON and REPROAUDIT.
if [ "$PYTHON" = no ]; then
    echo "Skipped: configure found no Python with pytest, jsonschema and scipy."
    exit 77
fi
exec "$PYTHON" -B -m pytest -q -rs -p no:cacheprovider "$(dirname "$0")"
