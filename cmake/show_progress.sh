#!/bin/sh
# Runs a compiler, and counts the files on the terminal if there is one, because pip shows none of a
# build's output. Ninja starts it in the build folder.
finished=$(grep -sc '\.o	' .ninja_log)
all=$(grep -c '^build [^:]*\.o:' build.ninja)
printf '\r\033[K  Building wheel for warpsmith: file %s of %s ... ' "$((${finished:-0} + 1))" "$all" \
  2>/dev/null >/dev/tty
exec "$@"
