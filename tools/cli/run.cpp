#include <filesystem>
#include <set>

#include <fmt/core.h>

#include "common.hpp"
#include "folder_walk.hpp"
#include "input.hpp"
#include "runtime/formats/launch_case.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::cli {
namespace {

namespace fs = std::filesystem;

bool is_launch_file(const fs::path& file) {
  return lower_case(file.filename().string()) == "launch.json";
}

// A folder with only a kernel is a case too, which fails for what it lacks.
bool marks_a_case(const fs::path& file) {
  return is_launch_file(file) ||
         (language_of_name(file) && lower_case(file.stem().string()) == "kernel");
}

void note_skipped(const fs::path& file) {
  note(fmt::format("skipping '{}', which is not a case or its kernel", file.string()));
}

// A case is a folder or its launch.json. A folder also stands for all the cases under it.
std::set<fs::path> cases_at(const fs::path& path, Tally& tally) {
  std::error_code missing;
  if (fs::is_regular_file(path, missing) && lower_case(path.extension().string()) != ".json") {
    note_skipped(path);
    return {};
  }
  if (!fs::is_directory(path, missing)) {
    return {path};
  }
  const FolderContents found = walk_folder(
      path, [](const fs::path& file) { return is_launch_file(file) || language_of_name(file); });
  std::set<fs::path> cases;
  for (const fs::path& file : found.files) {
    if (marks_a_case(file)) {
      cases.insert(file.parent_path());
    } else {
      note_skipped(file);
    }
  }
  for (const Unavailable& failure : found.failures) {
    tally.fail(failure);
  }
  if (cases.empty() && found.failures.empty()) {
    tally.fail(Unavailable(fmt::format("there is no launch.json in '{}'", path.string())));
  }
  return cases;
}

void run_case(const fs::path& path, const Device& device, Tally& tally) {
  try {
    const int compared = run_launch_case(read_launch_case(path), device);
    fmt::print("ok      {} ({} compared on {})\n", path.string(), count_of(compared, "buffer"),
               to_string(device.info().id));
    if (compared == 0) {
      note(fmt::format(R"('{}' compares nothing, because no buffer has "expect")", path.string()));
    }
    tally.pass();
  } catch (const std::exception& error) {
    fmt::print("FAILED  {}\n", path.string());
    tally.fail(error);
  }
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
  const Device device = open_device(options);
  Tally tally;
  for (const std::string& given : options.cases) {
    for (const fs::path& path : cases_at(given, tally)) {
      run_case(path, device, tally);
    }
  }
  if (tally.is_empty()) {
    fail_usage("a case is a folder that holds launch.json, and kernel.ptx or kernel.s");
  }
  return tally.finish();
}

}  // namespace warpsmith::cli
