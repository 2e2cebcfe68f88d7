# shellcheck shell=bash
# Completion for baretick. It takes the commands, the flags and their values from the command's own help.

# _baretick_offer PROGRAM TYPED VALUE, where VALUE is as the help spells it: FILE, PATTERN, N or none|pinned.
_baretick_offer() {
    local typed=$2 words before=
    case $3 in
    *FILE* | *CERT* | PROGRAM)
        # Readline's own completion knows how to quote a name.
        compopt -o default 2>/dev/null
        return 0
        ;;
    PATTERN*) words=$("$1" list 2>/dev/null | awk '/^[a-z0-9]/ { print $1 }') ;;
    'LIST|all') words="all $("$1" list 'timer.*' | sed 's/^timer\.//; s/ .*//')" ;;
    *) words=$(tr '|' '\n' <<<"$3" | grep -v '[[:upper:]]') ;;
    esac
    [[ $typed != *,* ]] || before=${typed%,*},
    mapfile -t COMPREPLY < <(compgen -P "$before" -W "$words" -- "${typed##*,}")
}

_baretick() {
    local program=${1/#\~\//$HOME/} command=${COMP_WORDS[1]} typed=${COMP_WORDS[COMP_CWORD]#[\'\"]}
    local help at word wanted owed=0 operands=0
    local -A values=([-o]=FILE)
    COMPREPLY=()
    if ((COMP_CWORD == 1)) || [[ $command == help ]]; then
        wanted=$("$program" --help | sed -n '1,/^Examples/s/^  baretick \([a-z]*\).*/\1/p')
        _baretick_offer "$program" "$typed" "$wanted help --help --version"
        return
    fi
    help=$("$program" "$command" --help-all 2>/dev/null) || return 0
    while read -r word wanted; do
        values[$word]=$wanted
    done < <(awk -F '  +' '/^  -/ { print $2 }' <<<"$help")
    # Bash makes three words of --name=value, and of a:b.
    for ((at = 2; at < COMP_CWORD; at++)); do
        word=${COMP_WORDS[at]}
        if [[ $word == = ]]; then
            owed=1
        elif [[ $word == : ]]; then
            wanted=TEXT owed=1
        elif ((owed > 0)); then
            owed=$((owed - 1))
        elif [[ $word == -- ]]; then
            wanted=FILE owed=$COMP_CWORD
        elif [[ $word == -?* ]]; then
            wanted=${values[$word]-} owed=$(wc -w <<<"${values[$word]-}")
        else
            operands=$((operands + 1))
        fi
    done
    if ((owed > 0)); then
        _baretick_offer "$program" "${typed#=}" "$wanted"
    elif [[ $typed == -* ]]; then
        _baretick_offer "$program" "$typed" "--help --help-all ${!values[*]}"
    elif [[ $help == *"$command [PATTERN"* || ($help == *'[PATTERN'* && $operands -gt 0) ]]; then
        _baretick_offer "$program" "$typed" PATTERN
    else
        _baretick_offer "$program" "$typed" FILE
    fi
}

complete -F _baretick baretick
