#!/bin/sh
# Prints C source that defines each ASCII text FILE as a string: page.css as ra_asset_page_css.
set -eu
echo '#include "document/assets/assets.h"'
for file in "$@"; do
    echo "const char ra_asset_$(basename "$file" | tr . _)[] = {"
    # A checkout with CRLF must give the same program.
    tr -d '\r' <"$file" | od -A n -v -t u1 | sed 's/[0-9][0-9]*/&,/g'
    echo '0};'
done
