#include <filesystem>

#include <fmt/core.h>

#include "cases.hpp"
#include "common.hpp"
#include "finding_log.hpp"
#include "warpsmith/runtime/launch_case.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::cli {
namespace {

namespace fs = std::filesystem;

void run_case(const fs::path& path, const Device& device) {
  const int compared = run_launch_case(path, device);
  fmt::print("ok      {} ({} compared on {})\n", path.string(), count_of(compared, "buffer"),
             to_string(device.info().id));
  if (compared == 0) {
    note(fmt::format(R"('{}' compares nothing, because no buffer has "expect")", path.string()));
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

void show_progress(const LaunchProgress& progress) {
  note(fmt::format("'{}' has run for {:.0f} s: {} of {} done, {} million warp instructions",
                   progress.kernel, progress.seconds, progress.finished_blocks,
                   count_of(progress.blocks, "block"), progress.instructions / 1'000'000));
}

Device open_device(const RunOptions& options) {
  std::string_view kind = options.device;
  const std::string_view target = cut(kind, ":");
  if (kind != "cpu") {
    if (options.has_cpu_options) {
      fail_usage(
          "--budget, --seed, --threads, --stats, --trace and --tensor-core-rounding need "
          "--device cpu");
    }
    return Device::open(options.device);
  }
  CpuOptions cpu = options.cpu;
  cpu.progress = show_progress;
  if (kind != options.device) {
    cpu.target = target;
    require_target(cpu.target);
  }
  if (options.trace) {
    cpu.trace = parse_thread(options.thread);
  }
  return Device::cpu(cpu);
}

}  // namespace

int run(const RunOptions& options, const FindingOptions& finding_options) {
  const auto log = std::make_shared<FindingLog>(finding_options, options.cases);
  set_finding_rules(log->rules());
  set_warning_handler([log](const Diagnostic& warning) {
    print_error("warpsmith: " + to_string(warning));
    log->add(warning);
  });
  const Device device = open_device(options);
  Tally tally;
  const auto fail = [&](const std::exception& error) {
    tally.fail(error);
    log->add(error);
  };
  for (const std::string& given : options.cases) {
    for (const fs::path& path : cases_at(given, fail)) {
      try {
        run_case(path, device);
        tally.pass();
      } catch (const std::exception& error) {
        fmt::print("FAILED  {}\n", path.string());
        fail(error);
      }
    }
  }
  if (tally.is_empty()) {
    fail_usage("a case is a folder that holds launch.json, and kernel.ptx or kernel.s");
  }
  const int status = tally.finish();
  log->write();
  return status;
}

}  // namespace warpsmith::cli
