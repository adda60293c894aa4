#!/usr/bin/env bash
# A compiler launcher for a project that fetches Vox. usage: reuse.sh BUILD COMPILER ARGUMENT...
# The files of a library share their flags, so one of each is compiled. The objects of the
# others come from BUILD, which has compiled the same sources.
set -euo pipefail
build=$1
shift
object=$(printf '%s\n' "$@" | grep -x -A 1 -e -o | tail -n 1)
built=$build/${object#_deps/vox-build/}
if [[ $object == *.cpp.o && -f $built ]] && ! mkdir "${object%%.dir/*}.compiled" 2>/dev/null; then
  exec cp "$built" "$object"
fi
exec "$@"
