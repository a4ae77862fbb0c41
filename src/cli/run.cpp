#include <algorithm>
#include <filesystem>

#include <fmt/core.h>

#include "cli/common.hpp"
#include "runtime/launch_case.hpp"
#include "support/text.hpp"

namespace warpsmith::cli {
namespace {

namespace fs = std::filesystem;

// A case is a folder or its launch.json. A folder of cases stands for all of them.
std::vector<fs::path> cases_at(const fs::path& path) {
  if (fs::is_regular_file(path) && path.extension() != ".json") {
    fmt::print(stderr, "warpsmith: note: skipping '{}', which is not a case\n", path.string());
    return {};
  }
  std::vector<fs::path> inner;
  if (fs::is_directory(path) && !fs::exists(path / "launch.json")) {
    for (const fs::directory_entry& entry : fs::directory_iterator(path)) {
      if (fs::exists(entry.path() / "launch.json")) {
        inner.push_back(entry.path());
      }
    }
    std::ranges::sort(inner);
  }
  return inner.empty() ? std::vector{path} : inner;
}

TracedThread parse_thread(const std::string& text) {
  const std::size_t colon = text.find(':');
  const auto block =
      parse_number<std::uint64_t>(colon == std::string::npos ? "0" : text.substr(0, colon));
  const auto thread = parse_number<std::uint32_t>(text.empty() ? "0" : text.substr(colon + 1));
  if (!block || !thread) {
    fail_usage(fmt::format("--thread is THREAD or BLOCK:THREAD, such as 2:33, not '{}'", text));
  }
  return {*block, *thread};
}

Device open_device(const RunOptions& options) {
  if (options.device != "cpu") {
    if (options.has_cpu_options) {
      fail_usage("--budget, --seed, --stats, --trace and --tensor-core-rounding need --device cpu");
    }
    return Device::open(options.device);
  }
  CpuOptions cpu = options.cpu;
  if (options.trace) {
    cpu.trace = parse_thread(options.thread);
  }
  return Device::cpu(cpu);
}

}  // namespace

int run(const RunOptions& options) {
  std::vector<fs::path> cases;
  for (const std::string& path : options.cases) {
    std::ranges::copy(cases_at(path), std::back_inserter(cases));
  }
  if (cases.empty()) {
    fail_usage("a case is a folder that holds launch.json, and kernel.ptx or kernel.s");
  }
  const Device device = open_device(options);
  Tally tally;
  for (const fs::path& path : cases) {
    try {
      const int compared = run_launch_case(read_launch_case(path), device);
      fmt::print("ok      {} ({} compared on {})\n", path.string(), count_of(compared, "buffer"),
                 to_string(device.info().id));
      tally.pass();
    } catch (const Error& error) {
      fmt::print("FAILED  {}\n", path.string());
      tally.fail(error);
    }
  }
  return tally.finish();
}

}  // namespace warpsmith::cli
