#!/usr/bin/env bash
# Takes a sample of the PTX in the CUDA toolkit's libraries, with one folder for each library. The
# output is NVIDIA's code, so it is never committed.
set -euo pipefail
shopt -s nullglob

readonly bytes_of_each_library=6000000
readonly largest_file=2000000

fail() {
  echo "$1" >&2
  exit 2
}

[[ $# -eq 1 && ! -e $1 ]] || fail "usage: corpus/toolkit_sample.sh NEW_FOLDER"
command -v nvcc >/dev/null || fail "error: cannot find nvcc; it comes with the CUDA toolkit"
command -v cuobjdump >/dev/null || fail "error: cannot find cuobjdump; run ./dev referees"

toolkit=$(dirname "$(readlink -f "$(command -v nvcc)")")/..
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir "$work/sample"

for library in "$toolkit"/lib64/lib{cublas*,cudnn_*,cufft,curand,cusolver,cusparse,nccl,npp*}.so; do
  name=$(basename "$library" .so)
  echo "Taking PTX from $name"
  rm -rf "$work/all"
  mkdir "$work/all"
  # This fails for a library that has no device code.
  (cd "$work/all" && cuobjdump -xptx all "$library" >/dev/null 2>&1) || continue
  total=0
  for file in "$work"/all/*.ptx; do
    size=$(stat -c %s "$file")
    if ((size <= largest_file && total + size <= bytes_of_each_library)); then
      total=$((total + size))
      mkdir -p "$work/sample/$name"
      mv "$file" "$work/sample/$name"
    fi
  done
done
mkdir -p "$(dirname "$1")"
mv "$work/sample" "$1"
