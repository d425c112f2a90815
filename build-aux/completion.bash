# bash completion for reproaudit. It asks the program for its commands and flags.
# shellcheck shell=bash

_reproaudit() {
    local current=$2 previous=$3 words=
    local direction='--better (= )?[^ =]+ =( [a-z]*)?$' # bash splits GLOB=higher into three words
    local command=("${COMP_WORDS[1]}")
    [[ ${COMP_WORDS[*]:1:2} != history\ @(add|accept|exclude) ]] || command+=("${COMP_WORDS[2]}")
    [ "$current" != = ] || current=
    [ "$previous" != = ] || previous=${COMP_WORDS[COMP_CWORD - 2]}
    if [ "$COMP_CWORD" -eq 1 ] || [ "$previous" = help ]; then
        words="--help --version $("$1" --help | sed -n 's/^  \([a-z][a-z]*\)  *[A-Z].*/\1/p')"
    elif [[ $current == -* ]]; then
        words=$("$1" "${command[@]}" --help 2>/dev/null |
            sed -n 's/^  \(-., \)\{0,1\}\(--[a-z-]*\).*/\2/p')
    elif [ "$COMP_CWORD" -eq 2 ] && [ "$previous" = history ]; then
        words="add accept exclude"
    elif [ "$previous" = --allow ]; then
        words="capability_gap diverged incomparable incomplete regression shifted"
    elif [[ ${COMP_WORDS[*]:0:COMP_CWORD+1} =~ $direction ]]; then
        words="higher lower"
    elif [[ $previous == --* ]]; then
        # The help lists a flag's choices in the form --executor=local|slurm.
        words=$("$1" "${command[@]}" --help 2>/dev/null |
            awk -v flag="$previous=" 'index($1, flag) == 1 && $1 ~ /[|]/ && $1 !~ /[A-Z]/ {
                print substr($1, length(flag) + 1) }' | tr '|' ' ')
    fi
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}
complete -o default -F _reproaudit reproaudit
