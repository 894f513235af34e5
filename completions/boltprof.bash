# shellcheck shell=bash
# Completes the options of every boltprof program, and their choices, from the program's own --help.

_boltprof() {
  local word=$2 previous=$3 help choices
  help=$("$1" --help 2>/dev/null)
  # Bash splits --format=json into three words.
  if [[ $previous == = ]]; then
    previous=${COMP_WORDS[COMP_CWORD - 2]}
  elif [[ $word == = ]]; then
    word=
  fi
  choices=$(awk -v option="$previous" '$1 == option && $2 ~ /\|/ { gsub(/\|/, " ", $2); print $2 }' <<<"$help")
  if [[ -z $choices && $word == -* ]]; then
    choices=$(awk '/^  -/ { print $1 }' <<<"$help")
  fi
  mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}

complete -o default -F _boltprof boltprof-{merge,diff,show,check,import}
