#!/usr/bin/env bash
# Puts real device code of each form in a folder, for the fuzzer to start from.
set -euo pipefail
sources=$(cd "$(dirname "$0")/../command" && pwd)
mkdir -p "$1"
cd "$1"

for mode in none speed size; do
  nvcc -fatbin -arch=sm_90a -compress-mode=$mode "$sources/reverse.cu" -o $mode.fatbin
  nvcc -fatbin -gencode arch=compute_90a,code=sm_90a -lineinfo -compress-mode=$mode \
    -Xfatbin -compress-all "$sources/reverse.cu" -o $mode-machine-code.fatbin
done
nvcc -fatbin -arch=sm_100f "$sources/reverse.cu" -o family.fatbin
nvcc -cubin -arch=sm_80 -lineinfo "$sources/reverse.cu" -o lines.cubin
nvcc -ptx -rdc=true -lineinfo "$sources/linked_main.cu" -o object.ptx
nvcc -cudart shared -gencode arch=compute_100a,code=compute_100a "$sources/reverse.cu" \
  -Xlinker -s -o program
