#!/usr/bin/env bash
# Compiles a CUTLASS Hopper GEMM to PTX. The output is CUTLASS's code, so it is never committed.
set -euo pipefail

readonly cutlass_version=4.2.0.0
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
readonly package=$root/.tools/cutlass

fail() {
  echo "$1" >&2
  exit 2
}

[[ $# -eq 1 ]] || fail "usage: corpus/cutlass_gemm.sh OUTPUT.ptx"
command -v nvcc >/dev/null || fail "error: cannot find nvcc; it comes with the CUDA toolkit"

if [[ ! -d $package/nvidia_cutlass-$cutlass_version.dist-info ]]; then
  python3 -m pip --version >/dev/null || fail "error: cannot find pip, which fetches CUTLASS"
  python3 -m pip install --quiet --no-deps --upgrade --target "$package" \
    "nvidia-cutlass==$cutlass_version"
fi

nvcc -ptx -arch=sm_90a -std=c++17 -O3 -DNDEBUG --expt-relaxed-constexpr \
  -I "$package/cutlass_library/source/include" \
  "$root/corpus/sources/cutlass/hopper_gemm.cu" -o "$1"
