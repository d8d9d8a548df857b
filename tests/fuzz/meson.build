# Of the native library, the readers need only this file; the rest is slow to build with clang.
readers = declare_dependency(link_with: trace_library,
                             sources: files('../../client/native/host_files.cpp'),
                             dependencies: numa)

foreach name, parsers : {'csv': [], 'traces': readers, 'values': native}
  executable(name + '-fuzz', name + '_fuzz.cpp', 'entry.cpp', dependencies: [parsers, config],
             link_args: '-fsanitize=fuzzer', build_by_default: false)
endforeach
