# shellcheck shell=bash
# bash completion for jhang. The options come from each command's --help, so they cannot fall behind.

_jhang_options() {
    "$1" "$2" --help 2>/dev/null | sed -nE 's/^  (-.| ) +(--[a-z-]+=?).*/\2/p'
}

# The words are a target's to choose, so they never go through compgen -W, which would expand them.
_jhang_offer() {
    local word
    while IFS= read -r word; do
        [[ $word == "$current"* && $word != - ]] && COMPREPLY+=("$(printf %q "$word")")
    done
    return 0
}

_jhang_words() {
    _jhang_offer < <(printf '%s\n' "$@")
}

_jhang_paths() {
    compopt -o filenames 2>/dev/null
    mapfile -t COMPREPLY < <(compgen "$1" -- "$current")
}

# Prints one column of a listing.
_jhang_column() {
    "$program" "$1" --no-legend "${@:3}" 2>/dev/null | awk -F '  +' -v column="$2" '{ print $column }' | sort -u
}

_jhang_value() {
    case $1 in
    --format) case $verb in ps | list | watch) _jhang_words text json ;; *) _jhang_words text json jstack dot html ;; esac ;;
    --color) _jhang_words auto always never ;;
    --output) _jhang_words journal stdout both ;;
    --since | --until | -S | -U) _jhang_words today yesterday ;;
    --pid) _jhang_offer < <(_jhang_column ps 1) ;;
    --unit | -u) _jhang_offer < <(_jhang_column ps 3) ;;
    --container) _jhang_offer < <(_jhang_column ps 7) ;;
    --pod) _jhang_offer < <(_jhang_column ps 7 | sed -n 's|/[^/]*$||p') ;;
    --debug-dir | --sysroot | --state-dir | --directory | -D) _jhang_paths -d ;;
    --config | --file | --metrics-file) _jhang_paths -f ;;
    --window | --interval | --threshold | --thread | --lines | -n) ;;
    *) return 1 ;;
    esac
    return 0
}

_jhang() {
    local program=$1 current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]} verb='' word
    COMPREPLY=()
    # bash splits --option=value into three words.
    if [[ $current == = ]]; then
        current=
    elif [[ $previous == = ]]; then
        previous=${COMP_WORDS[COMP_CWORD - 2]}
    fi
    for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
        case $word in dump | watch | ps | list | info | explain) verb=${verb:-$word} ;; esac
    done

    # For a dump, --config takes a file only after an equals sign.
    [[ $verb != watch && ${COMP_WORDS[COMP_CWORD - 1]} == --config && ${COMP_WORDS[COMP_CWORD]} != = ]] && previous=
    _jhang_value "$previous" && return
    if [[ $current == -* ]]; then
        _jhang_offer < <(_jhang_options "$program" "${verb:-dump}")
        ((COMP_CWORD > 1)) || _jhang_words --version
        [[ ${#COMPREPLY[@]} == 1 && ${COMPREPLY[0]} == *= ]] && compopt -o nospace 2>/dev/null
        return 0
    fi
    ((COMP_CWORD > 1)) || _jhang_words dump watch ps list info explain
    case $verb in
    explain) _jhang_paths -f ;;
    list | info) _jhang_offer < <(_jhang_column list 2 -n 50) ;;
    dump | '') [[ $current == *[!0-9]* ]] || _jhang_offer < <(_jhang_column ps 1) ;;
    esac
    return 0
}

complete -F _jhang jhang
