#!/bin/sh
# embed.sh NAME FILE [NAME FILE]...: prints the C++ that defines assets.hpp.
set -eu

echo '#include "client/report/html/assets.hpp"'
while [ $# -gt 0 ]; do
  if grep -qiE '</(script|style)|<!--|\)embedded"' "$2"; then
    echo "$2 holds text that would end its element or its string early" >&2
    exit 1
  fi
  printf 'const std::string_view shmlab::assets::%s = R"embedded(' "$1"
  # A browser's developer tools would go looking for a source map.
  sed '/^\/\/# sourceMappingURL=/d' "$2"
  echo ')embedded";'
  shift 2
done
