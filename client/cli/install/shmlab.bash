# Completes shmlab and shmlabd in bash. shmlab itself says what fits.

_shmlab() {
  local program=${1/#\~/$HOME} current=$2 word line words=()
  for word in "${COMP_WORDS[@]:0:COMP_CWORD}"; do
    [[ $word == = ]] || words+=("$word")
  done
  local item=${current##*,} # The end of a list.
  COMPREPLY=()
  while IFS= read -r line; do
    word=${line%%:*}
    if [[ -z $word ]]; then
      mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen -f -- "$current")
      compopt -o filenames 2>/dev/null
    elif [[ $word == "$item"* ]]; then
      COMPREPLY+=("${current%"$item"}$word")
    fi
  done < <("${program%d}" --complete "${words[@]}" "$current" 2>/dev/null)
}

complete -F _shmlab shmlab shmlabd
