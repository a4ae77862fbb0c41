// What every test includes.
#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "harness/catch.hpp"
#include "harness/commands.hpp"
#include "warpsmith/runtime/device.hpp"

namespace warpsmith::test {

/// CTest knows a skipped test by the line that this prints.
void announce_skip(std::string_view reason);

#define SKIP_UNLESS(condition, reason)        \
  if (!(condition)) {                         \
    ::warpsmith::test::announce_skip(reason); \
    return;                                   \
  }

#define NEEDS_TOOL(name) SKIP_UNLESS(::warpsmith::test::has_tool(name), name " is not on the PATH")

#define NEEDS_GPU() \
  SKIP_UNLESS(::warpsmith::test::why_no_gpu().empty(), ::warpsmith::test::why_no_gpu())

#define NEEDS_HOPPER() \
  SKIP_UNLESS(::warpsmith::test::why_no_hopper().empty(), ::warpsmith::test::why_no_hopper())

/// A CPU device on which a warning fails the test.
Device strict_cpu(const CpuOptions& options = {});

#define TEST_ON_CPU_AND_GPU(function, name, NEEDS)  \
  void function(const ::warpsmith::Device& device); \
  TEST_CASE(name " (cpu)") {                        \
    function(::warpsmith::test::strict_cpu());      \
  }                                                 \
  TEST_CASE(name " (cuda)", "[gpu]") {              \
    NEEDS();                                        \
    function(::warpsmith::Device::cuda());          \
  }                                                 \
  void function(const ::warpsmith::Device& device)

/// Defines two tests with one body, which sees `device`: one on the CPU device, one on a GPU.
#define TEST_ON_EVERY_DEVICE(function, name) TEST_ON_CPU_AND_GPU(function, name, NEEDS_GPU)

/// The same for a body that needs sm_90a. On another GPU it is skipped.
#define TEST_ON_EVERY_HOPPER(function, name) TEST_ON_CPU_AND_GPU(function, name, NEEDS_HOPPER)

bool has_tool(const std::string& name);

/// Each is empty if there is one. The library needs sm_80 or later, so an older GPU counts as none.
std::string why_no_gpu();
std::string why_no_hopper();

/// Whether `./dev test --full` is running.
bool is_full_run();

bool is_under_address_sanitizer();

/// The files with this extension under a folder, sorted.
std::vector<std::filesystem::path> files_under(const std::filesystem::path& folder,
                                               const std::string& extension);

/// What `action` throws. The test fails if it does not.
Diagnostic error_of(const std::function<void()>& action);

/// `CHECK(has(text, "part"))` prints both when it fails.
bool has(const std::string& text, std::string_view part);

/// The code and data sections by name, without those for debuggers: what "the same machine code"
/// compares. It assembles with `-c`, for the module's own target.
std::map<std::string, std::string> machine_code(const std::string& text,
                                                const std::string& ptxas = "ptxas");

/// The machine code, a line for each instruction or label.
std::vector<std::string> disassemble(const Assembled& assembled);

}  // namespace warpsmith::test
