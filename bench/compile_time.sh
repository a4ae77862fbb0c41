#!/usr/bin/env bash
# Times the compilation of one function of 300 builder calls, in 150 different spellings.
set -euo pipefail
cd "$(dirname "$0")/.."
folder=$(mktemp -d)
trap 'rm -r "$folder"' EXIT

calls() {
  for type in u16 u32 u64 s16 s32 s64; do
    for op in add sub mul.lo mul.hi div rem min max shr setp.lt setp.ge setp.ne; do
      echo "k << ptx::$op.$type(a, b, $1);"
    done
    for space in global shared global.nc global.cs shared_cluster; do
      echo "k << ptx::ld.$space.v2.$type(v, mem(a, $1));"
    done
    for rounding in rn rz rm rp; do
      echo "k << ptx::cvt.$rounding.f32.$type(a, v[$1]);"
    done
    echo "k << ptx::st.global.$type(mem(a, $1), b);"
    echo "k.when(!b) << ptx::mad.lo.$type(a, b, $1, a);"
    echo "k << ptx::selp.$type(a, k.let(a * $1 + b), 0, b);"
  done
  for n in 8 16 32 64 128 256; do
    echo "k << ptx::wgmma.mma_async.sync.aligned.m64n${n}k16.f32.bf16.bf16(v, a, b, 1, 1, 1, 0, 0);"
  done
}

{
  echo '#include "warpsmith/ptx/builder.hpp"'
  echo 'using namespace warpsmith;'
  echo 'void kernel(ptx::Builder& k, Reg a, Reg b, Regs v) {'
  calls 2
  calls 4
  echo '}'
} >"$folder/kernel.cpp"

TIMEFORMAT="$(grep -c '^k' "$folder/kernel.cpp") calls at -O2: %R s"
time "${CXX:-g++}" -std=c++20 -O2 -Iinclude -Ibuild/generated/include \
  -c "$folder/kernel.cpp" -o "$folder/kernel.o"
