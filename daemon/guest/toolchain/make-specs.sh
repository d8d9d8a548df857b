#!/bin/sh
# make-specs.sh RUNTIME: prints the gcc specs that make a program a guest. They reach the compiler
# proper only, so that gcc hooks every access for ThreadSanitizer, but does not link its runtime.
# Ours is linked first, since libgcc has a __wrap_pthread_create of its own.
set -eu

cat <<END
*cc1_options:
+ -fsanitize=thread --param=tsan-distinguish-volatile=1 --param=tsan-instrument-func-entry-exit=0 \
-Wno-tsan -fno-builtin-memcpy -fno-builtin-memmove -fno-builtin-memset -fno-builtin-memcmp \
-fno-omit-frame-pointer -mno-omit-leaf-frame-pointer -fno-shrink-wrap -fno-plt -fno-lto \
-U_FORTIFY_SOURCE

*link:
+ --push-state --no-as-needed -lshmlab-guest --pop-state \
$(nm -D --defined-only "$1" | sed -n 's/.* __wrap_/--wrap=/p' | LC_ALL=C sort | tr '\n' ' ')
END
