// Short ways to run a portable kernel on each target.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "harness/harness.hpp"
#include "warpsmith/runtime/kernel.hpp"
#include "warpsmith/tile/operations.hpp"

namespace warpsmith::test {

using TileBody = std::function<void(tile::Builder&)>;

/// A packed tensor on the host.
struct Array {
  /// Small whole numbers, so that every type holds them and any order of adding them is exact.
  static Array random(Type dtype, Extents shape, unsigned seed);
  static Array filled(Type dtype, Extents shape, double value);

  Type dtype;
  Extents shape;
  std::vector<double> values;
};

/// a * b^T, for two matrices.
std::vector<double> product_of(const Array& a, const Array& b);

/// A target, and a device that runs its code.
struct Machine {
  bool is_amdgcn() const { return target.starts_with("gfx"); }
  int warp() const { return is_amdgcn() ? 64 : 32; }

  /// Also holds the code to `check` and, if it is installed, to the vendor's assembler.
  Program build(int threads, const TileBody& body) const;
  /// Gives what the last tensor then holds.
  std::vector<double> run(int threads, const std::vector<Array>& tensors,
                          const TileBody& body) const;

  std::string target;
  Device device;
};

Machine on_cpu(const std::string& target);

void check_assembles(const std::string& text, const std::string& target);

Diagnostic refusal(const std::string& target, const TileBody& body, int threads = 256);

/// How often each mnemonic that starts with one of these stands in the code.
std::map<std::string, int> count_mnemonics(const std::string& text,
                                           const std::vector<std::string>& prefixes);

/// Defines two tests with one body, which sees `machine`: for each target on the CPU device, and on
/// a GPU.
#define TEST_ON_EVERY_TARGET(function, name)                   \
  void function(const ::warpsmith::test::Machine& machine);    \
  TEST_CASE(name " (cpu)") {                                   \
    for (const char* target : {"sm_80", "sm_90a", "gfx942"}) { \
      INFO(target);                                            \
      function(::warpsmith::test::on_cpu(target));             \
    }                                                          \
  }                                                            \
  TEST_CASE(name " (cuda)", "[gpu][hardware]") {               \
    NEEDS_GPU();                                               \
    const auto gpu = ::warpsmith::Device::cuda();              \
    function({gpu.info().target, gpu});                        \
  }                                                            \
  void function(const ::warpsmith::test::Machine& machine)

}  // namespace warpsmith::test
