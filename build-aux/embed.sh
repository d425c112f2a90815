#!/bin/sh
# Prints C source that defines each ASCII text FILE as a string: page.css as ra_asset_page_css.
# With --list NAME, the files are JSON values, and NAME is one string with the list of them.
set -eu

# A checkout with CRLF must give the same program.
define() {
    echo "const char $1[] = {"
    tr -d '\r' | od -A n -v -t u1 | sed 's/[0-9][0-9]*/&,/g'
    echo '0};'
}

if [ "$1" = --list ]; then
    name=$2
    shift 2
    before='['
    {
        for file in "$@"; do
            echo "$before"
            cat "$file"
            before=,
        done
        echo ']'
    } | define "$name"
    exit
fi
echo '#include "document/assets/assets.h"'
for file in "$@"; do
    name=ra_asset_$(basename "$file" | tr . _)
    define "$name" <"$file"
done
