// What the tests of embedding share.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "harness/harness.hpp"
#include "stand_in/stand_in.hpp"
#include "warpsmith/runtime/bundle.hpp"

namespace warpsmith::test {

/// Null unless the stand-in is the driver of this process.
const stand_in::Controls* stand_in_controls();

#define NEEDS_STAND_IN()                                      \
  SKIP_UNLESS(stand_in_controls() != nullptr,                 \
              "it runs among the tests against the stand-in " \
              "driver")

/// Runs `work` with each of its calls to the stand-in failing in turn, and gives their names.
/// `work` must call its argument before it frees what it holds.
std::set<std::string> fail_each_call_in_turn(
    const std::function<void(const std::function<void()>&)>& work, const std::string& error_name);

/// A file of tests/data/embedding.
std::string embedding_file(const std::string& name);

Bundle saxpy_bundle();
std::string amdgcn_saxpy(const std::string& target);

/// y = x + amount, for vectors of n elements, so that its output tells which variant ran.
Program adding(double amount, Type dtype = f32);

/// The variants of "add", which add 1 to 4: "short" for n <= 4, "aligned" for a y at a multiple of
/// 16 bytes, "any", and "double" for f64. add.format3.wsb holds them.
Bundle adding_variants();

/// Fails the test unless it computes what saxpy does.
void check_saxpy(const Device& device, const Kernel& saxpy);

/// Sets an environment variable for as long as it lives.
class ScopedVariable {
 public:
  ScopedVariable(std::string name, const std::string& value);
  ScopedVariable(const ScopedVariable&) = delete;
  ScopedVariable& operator=(const ScopedVariable&) = delete;
  ~ScopedVariable();

 private:
  std::string name_;
  std::optional<std::string> before_;
};

/// Puts first on the PATH a `ptxas` whose machine code the stand-in driver takes.
class StandInPtxas {
 public:
  explicit StandInPtxas(const std::string& version = "1", const std::string& log = "");

  std::size_t count_compiles() const;
  std::string last_arguments() const;

 private:
  TempFolder folder_;
  ScopedVariable path_;
};

}  // namespace warpsmith::test
