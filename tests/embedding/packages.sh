#!/usr/bin/env bash
# Takes Warpsmith into other projects, outside the checkout, in every way that the manual offers.
# usage: packages.sh cmake BUILD | subdirectory | pip
set -euo pipefail
source=$(cd "$(dirname "$0")/../.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# build_and_run FOLDER PROGRAM [CMAKE OPTION...]
build_and_run() {
  local folder=$scratch/$2
  cp -r "$source/$1" "$folder"
  cmake -G Ninja -S "$folder" -B "$folder/build" "${@:3}" >/dev/null
  cmake --build "$folder/build" >"$folder/log" || { cat "$folder/log"; return 1; }
  "$folder/build/$2"
}

check_installed() {
  cmake --install "$1" --prefix "$scratch/first" >/dev/null
  local prefix=$scratch/moved flags
  mv "$scratch/first" "$prefix"
  cd "$scratch"
  build_and_run tests/embedding/consumer consumer -DCMAKE_PREFIX_PATH="$prefix"
  build_and_run examples/rotary example-rotary -DCMAKE_PREFIX_PATH="$prefix"
  build_and_run examples/c_host example-c-host -DCMAKE_PREFIX_PATH="$prefix"

  PKG_CONFIG_PATH=$(dirname "$(find "$prefix" -name warpsmith.pc)")
  export PKG_CONFIG_PATH
  read -ra flags < <(pkg-config --cflags --libs warpsmith)
  c++ -std=c++20 consumer/main.cpp "${flags[@]}" -o from-cpp
  ./from-cpp
  cc -std=c11 -Wall -Werror example-c-host/main.c "${flags[@]}" -lm -o from-c
  "$prefix/bin/warpsmith" compile rms_norm --target sm_90a --dtype f32 --shape 4x256 --text-only \
    -o rms_norm.wsb
  ./from-c rms_norm.wsb
}

# check_pip NAME REQUIREMENT
check_pip() {
  python3 -m venv "$scratch/$1"
  "$scratch/$1/bin/pip" install --quiet numpy "$2"
  "$scratch/$1/bin/python" - <<'END'
import importlib.resources, numpy, warpsmith
x = numpy.array([[3, -3, 3, -3]], "float32")
y = warpsmith.ops.rms_norm(x, numpy.arange(4, dtype="float32"))
numpy.testing.assert_allclose(y, [[0, -1, 2, -3]], rtol=1e-5)
assert importlib.resources.files(warpsmith).joinpath("py.typed").is_file()
print(warpsmith.__file__, "is right")
END
}

case "$1" in
  cmake) check_installed "$(cd "$2" && pwd)" ;;
  subdirectory) build_and_run tests/embedding/consumer consumer -DWARPSMITH_SOURCE="$source" ;;
  pip)
    cd "$scratch"
    python3 -m venv builder
    builder/bin/pip wheel --quiet --wheel-dir wheels "$source"
    check_pip from-wheel wheels/warpsmith-*.whl
    # Only to save time: the wheel has shown the optimized build.
    SKBUILD_CMAKE_BUILD_TYPE=None check_pip from-git "git+file://$source"
    ;;
  *) exit 2 ;;
esac
