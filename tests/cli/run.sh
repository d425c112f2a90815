#!/bin/sh
# Runs the command-line tests for make check, which sets PYTHON and REPROAUDIT.
if [ "$PYTHON" = no ]; then
    echo "Skipped: configure found no Python with pytest, pytest-timeout, jsonschema and scipy."
    exit 77
fi
# Many of the tests wait for other processes, so use one more worker than there are processors.
workers=$(($(getconf _NPROCESSORS_ONLN) + 1))
! "$PYTHON" -c 'import xdist' 2>/dev/null || set -- -n "$workers"
exec "$PYTHON" -B -m pytest "$@" -q -rs -p no:cacheprovider "$(dirname "$0")"
