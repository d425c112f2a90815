#!/bin/sh
echo "Skipped: configure did not find cmocka, so the unit tests were not built."
exit 77
