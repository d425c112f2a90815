#!/bin/sh
# Generates the man page from the --help output of the given reproaudit binary, so that they agree.
set -eu
program=$1

escaped() {
    "$program" "$@" | sed 's/\\/\\e/g; s/-/\\-/g; s/…/.../'
}

cat <<END
.TH REPROAUDIT 1 "" "$("$program" --version)"
.SH NAME
reproaudit \\- tell whether an evaluation result changed or is only noise
.SH SYNOPSIS
.B reproaudit
.I COMMAND
.RI [ OPTION ...]
.IR FILE ...
.SH DESCRIPTION
.B reproaudit
compares each quantity in two or more runs of an evaluation against a frozen tolerance, separates
deterministic quantities from noisy ones, and writes a verdict.
A run is a result file in any supported format, a directory of them, REV:PATH for one in git, or \\- for standard input.
Results go to standard output, and progress and errors to standard error.
.SH COMMANDS
END
commands() {
    "$program" --help | sed -n 's/^  \([a-z][a-z]*\)  *[A-Z].*/\1/p' |
        sed 's/^history$/&\n& add\n& accept\n& exclude/'
}
commands | while read -r command; do
    # shellcheck disable=SC2086 # a subcommand is two words
    escaped $command --help | awk '
        /^[A-Z][A-Za-z ]*:$/ { part = $1; if (part == "Examples:") print ".PP\n.EX"; next }
        /^$/ { if (part == "Usage:") part = "Summary"; next }
        part == "Usage:" { sub(/^ */, ""); sub(/ *$/, ""); print ".SS " $0 }
        part == "Summary" { print }
        part == "Application" { sub(/^ */, ""); sub(/  +/, "\n"); print ".TP\n.B " $0 }
        part == "Examples:" { print }
        END { print ".EE" }'
done
echo .SH EXIT STATUS
escaped --help | sed -n 's/^  \([0-9]\)  \(.*\)/.TP\
.B \1\
\2/p'
cat <<'END'
.SH FILES
Relative to the installation prefix:
.TP
.I share/doc/reproaudit
The manual, which starts at README.md, and the examples.
.TP
.I share/reproaudit
A JSON Schema for each kind of file.
.TP
.I bin/reproaudit\-plugin\-*
The plugins for
.BR run .
Other plugins are found on
.BR PATH .
END
