#!/usr/bin/env bash
# layers.sh PAGE FILE...: prints each include that goes against the order of the page's table of
# folders, and fails if there is one. A row that ends in */ stands for folders of equal rank.
set -euo pipefail

awk '
  function layer_of(path,    folder, parent) {
    for (folder = path; sub(/[^\/]*\/?$/, "", folder) && folder != "";) {
      if (folder in rank) return folder
      parent = folder
      if (sub(/[^\/]*\/$/, "*/", parent) && parent in rank) { rank[folder] = rank[parent]; return folder }
      if (folder "*/" in rank && path !~ "^" folder "[^/]*/") return folder "*/"
    }
    return ""
  }
  function refuse(message) { printf "%s:%d: %s\n", FILENAME, FNR, message; failed = 1 }

  NR == FNR { if (match($0, /^\| `[a-z_\/*]+\/` \|/)) rank[substr($0, 4, RLENGTH - 6)] = FNR; next }
  FNR == 1 && (own = layer_of(FILENAME)) == "" { refuse("its folder is not in " ARGV[1]) }
  own != "" && /^#include "/ {
    split($0, quoted, "\"")
    other = layer_of(quoted[2])
    if (other == own || quoted[2] ~ /^shm\/registry\//) next
    if (other == "" || rank[other] >= rank[own]) refuse(own " may not include " quoted[2])
  }
  END { exit failed }
' "$@"
