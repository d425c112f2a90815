#!/bin/sh
# Lists the files under src/ in sources.am, so that a new file needs no line in Makefile.am.
# configure.ac and ./dev run it from the top folder. It leaves an up-to-date list untouched.
set -eu
export LC_ALL=C

# Programs are listed in Makefile.am by the file that has their main().
list() {
    printf '%s =' "$1"
    shift
    find "$@" \( -name '*.[ch]' -o -name '*.def' \) -exec grep -L '^int main(' {} + | sort |
        while read -r file; do printf ' \\\n\t%s' "$file"; done
    echo
}

descriptions() {
    printf 'descriptions ='
    for file in src/readers/described/formats/*.json; do printf ' \\\n\t%s' "$file"; done
    echo
}

sources=$(list command_sources src/cli && list library_sources src ! -path 'src/cli/*' && descriptions)
[ "$sources" = "$(cat sources.am 2>/dev/null)" ] || printf '%s\n' "$sources" >sources.am
