#!/bin/sh
# Turns strategy registries into C++. A registry has one line for each strategy:
#
#   name | C++ type | header | traits (wrong, native, tunable) | summary
#
# A tunable strategy has settings of its own, which its static tunings() lists.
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
    rows = rows sprintf("    {\"%s\", \"%s\", R\"text(%s)text\", %s, %s, %s},\n", setting, $1, $5,
                        $4 ~ /wrong/ ? "false" : "true", $4 ~ /native/ ? "true" : "false",
                        $4 ~ /tunable/ ? $2 "::tunings()" : "{}")
    if ($4 ~ /tunable/) tunable = tunable sprintf("#include \"%s\"\n", $3)
    else checks = checks sprintf("static_assert(!Tunable<%s>, \"add the trait tunable to %s:%d\");\n",
                                 $2, FILENAME, FNR)
    includes = includes sprintf("#include \"%s\"\n", $3)
    cases = cases sprintf("      case %d: return visitor(std::type_identity<%s>{});\n", count++, $2)
  }
  END {
    if (failed) exit 1
    print "// Generated from config/strategies/."
    if (mode == "table") {
      print "#include \"config/settings/module.hpp\"\n" tunable "namespace shmlab {"
      print "const std::vector<Strategy>& all_strategies() {"
      print "  static const std::vector<Strategy> rows = {"
      print rows "  };\n  return rows;\n}\n}"
      exit
    }
    words = split(setting, word, "-")
    for (i = 1; i <= words; i++) name = name toupper(substr(word[i], 1, 1)) substr(word[i], 2)
    print "#pragma once\n#include \"config/settings/setting.hpp\"\n" includes "namespace shmlab {"
    printf "%s", checks
    print "struct " name "Registry {\n  static constexpr unsigned count = " count ";"
    print "  template <typename Visitor>"
    print "  [[gnu::always_inline]] static decltype(auto) visit(unsigned index, Visitor&& visitor) {"
    print "    switch (index) {\n" cases "    }\n    __builtin_unreachable();\n  }\n};\n}"
  }' "$@"
