#!/bin/sh
# Becomes the program of this name for this machine, which thus gets every signal and gives its own exit status.
launcher=$(readlink -f "$0")
machine=$(uname -m)
program=${launcher%/bin/*}/linux-$machine/${launcher##*/}
if [ ! -e "$program" ]; then
  echo "${launcher##*/}: this package is for Linux on x86_64 and aarch64, not on $machine" >&2
  exit 2
fi
exec "$program" "$@"
