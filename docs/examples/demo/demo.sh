#!/usr/bin/env bash
# Takes a small scan from raw bytes to pooled patches. vox-run must be on the PATH.
set -euo pipefail
program=$(dirname "$0")/scan.mlir
scan=$(mktemp)
trap 'rm "$scan"' EXIT

# The voxels 0, 1, ... 127, each in two bytes.
printf '%b' "$(printf '\\x00\\x%02x' {0..127})" >"$scan"

cat "$program"
printf '\nThe scan starts with these bytes:\n'
od -An -tx1 -N16 "$scan"
printf '\n$ vox-run scan.mlir --input=scan.raw\n'
vox-run "$program" --input="$scan"
