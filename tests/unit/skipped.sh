#!/bin/sh
echo "Skipped: configure did not find cmocka or timeout, so the unit tests were not built."
exit 77
