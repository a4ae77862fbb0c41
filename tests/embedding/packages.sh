#!/usr/bin/env bash
# Takes Warpsmith into other projects, outside the checkout, in every way that the manual offers.
# usage: packages.sh cmake BUILD | subdirectory | pip [PYTHON...]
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

# check_sanitize COMMAND ROOT: the command finds its own substitutes, wherever it was installed.
check_sanitize() {
  local folder
  folder=$(find "$2" -name 'libcuda*.so*' -printf '%h\n' | sort -u)
  [[ $folder == "$2"/*libexec/warpsmith && $folder != *$'\n'* ]]
  # The runtimes call the driver by names of Warpsmith's own, but no dependency's name may show.
  if nm -DC --defined-only --just-symbols "$folder"/* |
    grep -Ev '^((__)?cu|libcudart\.so\.|warpsmith::sanitize::|$)'; then
    return 1
  fi
  if ! command -v nvcc >/dev/null; then
    echo "Skipped running a CUDA program, because nvcc is not on the PATH"
    return
  fi
  nvcc -cudart shared -lineinfo "$source/tests/sanitize/command/reverse.cu" -o reverse
  "$1" sanitize -- sh -c 'ldd ./reverse' 2>/dev/null | grep -F "$folder/libcudart" >/dev/null
  "$1" sanitize --deny unchecked -- ./reverse
  local status=0
  "$1" sanitize -- ./reverse race >/dev/null 2>findings || status=$?
  ((status == 1))
  grep -q 'reverse\.cu:[0-9:]* error: .*\[race\]' findings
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
  check_sanitize "$prefix/bin/warpsmith" "$prefix"
}

# check_pip PYTHON REQUIREMENT
check_pip() {
  local bin
  bin=$(mktemp -d -p "$scratch")/bin
  "$1" -m venv "${bin%/bin}"
  "$bin/pip" install --quiet numpy "$2"
  "$bin/python" - <<'END'
import importlib.resources, numpy, warpsmith
x = numpy.array([[3, -3, 3, -3]], "float32")
y = warpsmith.ops.rms_norm(x, numpy.arange(4, dtype="float32"))
numpy.testing.assert_allclose(y, [[0, -1, 2, -3]], rtol=1e-5)
assert importlib.resources.files(warpsmith).joinpath("py.typed").is_file()
print(warpsmith.__file__, "is right")
END
  "$bin/warpsmith" emit rms_norm --target sm_90a | "$bin/warpsmith" check -
  check_sanitize "$bin/warpsmith" "${bin%/bin}"
}

# check_wheel PYTHON...: the first builds the wheel, and each installs it.
check_wheel() {
  "$1" -m venv builder
  builder/bin/pip install --quiet auditwheel patchelf
  builder/bin/pip wheel --quiet --wheel-dir built "$source"
  PATH=$PWD/builder/bin:$PATH auditwheel repair --wheel-dir wheels built/*.whl 2>audit.log ||
    { cat audit.log; return 1; }
  local wheel=(wheels/*manylinux*.whl) python
  echo "${wheel[0]##*/}"
  # This is where auditwheel puts a copy of any library that manylinux does not allow.
  if builder/bin/python -m zipfile --list "${wheel[0]}" | grep 'warpsmith\.libs/.'; then
    return 1
  fi
  for python in "$@"; do
    check_pip "$python" "${wheel[0]}"
  done
}

case "$1" in
  cmake) check_installed "$(cd "$2" && pwd)" ;;
  subdirectory) build_and_run tests/embedding/consumer consumer -DWARPSMITH_SOURCE="$source" ;;
  pip)
    cd "$scratch"
    shift
    check_wheel "${@:-python3}"
    check_pip python3 "git+file://$source"
    ;;
  *) exit 2 ;;
esac
