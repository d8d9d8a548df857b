#!/bin/sh
# Turns strategy registries into C++. A registry has one line for each strategy:
#
#   name | C++ type | header | traits (wrong, native) | summary
#
#   generate.sh table FILE...   the rows behind flags, help and `shmlab list`
#   generate.sh switch FILE     the switch that picks the type at run time
set -eu
mode=$1
shift
awk -F ' *[|] *' -v mode="$mode" '
  FNR == 1 { setting = FILENAME; sub(/.*\//, "", setting); sub(/[.]txt$/, "", setting) }
  /^(#|[ \t]*$)/ { next }
  NF != 5 {
    printf "%s:%d: expected name | type | header | traits | summary\n", FILENAME, FNR >"/dev/stderr"
    failed = 1
    exit 1
  }
  {
    rows = rows sprintf("    {\"%s\", \"%s\", R\"text(%s)text\", %s, %s},\n", setting, $1, $5,
                        $4 ~ /wrong/ ? "false" : "true", $4 ~ /native/ ? "true" : "false")
    includes = includes sprintf("#include \"%s\"\n", $3)
    cases = cases sprintf("      case %d: return visitor(std::type_identity<%s>{});\n", count++, $2)
  }
  END {
    if (failed) exit 1
    print "// Generated from config/strategies/."
    if (mode == "table") {
      print "#include \"config/settings/table.hpp\"\nnamespace shmlab {"
      print "std::span<const Strategy> all_strategies() {\n  static constexpr Strategy rows[] = {"
      print rows "  };\n  return rows;\n}\n}"
      exit
    }
    words = split(setting, word, "-")
    for (i = 1; i <= words; i++) name = name toupper(substr(word[i], 1, 1)) substr(word[i], 2)
    print "#pragma once\n#include <type_traits>\n" includes "namespace shmlab {"
    print "struct " name "Registry {\n  static constexpr unsigned count = " count ";"
    print "  template <typename Visitor>"
    print "  [[gnu::always_inline]] static decltype(auto) visit(unsigned index, Visitor&& visitor) {"
    print "    switch (index) {\n" cases "    }\n    __builtin_unreachable();\n  }\n};\n}"
  }' "$@"
