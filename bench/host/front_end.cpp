#include "bench/host/front_end.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <string>

#include "bench/host/memory_growth.hpp"
#include "bench/method/catalog.hpp"
#include "warpsmith/amdgcn/ir.hpp"
#include "warpsmith/ptx/ir.hpp"

namespace warpsmith::bench {
namespace {

std::string repeated(const std::string& unit, std::size_t bytes) {
  std::string text;
  text.reserve(bytes + unit.size());
  while (text.size() < bytes) {
    text += unit;
  }
  return text;
}

}  // namespace

FrontEndResult measure_front_end(Language language, std::size_t bytes) {
  using Clock = std::chrono::steady_clock;
  const DeviceInfo gpu = {.target = language == Language::ptx ? "sm_90a" : "gfx942"};
  std::string unit;
  for (const char* name : {"gemm", "rms_norm"}) {
    const Benchmark& kernel = find_benchmark(name);
    unit += kernel.plan(gpu, kernel.large).build().text;
  }
  FrontEndResult result = {.language = language};
  std::array<double, 5> seconds = {};
  for (double& time : seconds) {
    const MemoryGrowth growth;
    std::string text = repeated(unit, bytes);
    result.bytes = text.size();
    const Clock::time_point start = Clock::now();
    const auto emit_and_measure = [&](const auto& module) {
      const std::string emitted = emit(module);
      time = std::chrono::duration<double>(Clock::now() - start).count();
      // Neither step frees anything large, so memory use is at its peak here.
      const double ratio = growth.bytes() / static_cast<double>(result.bytes);
      result.peak_memory_ratio = std::max(result.peak_memory_ratio, ratio);
      if (emitted != module.tree().source()) {
        throw Error(FindingKind::roundtrip, "the emitted text differs from the input");
      }
    };
    if (language == Language::ptx) {
      emit_and_measure(ptx::parse(std::move(text)));
    } else {
      emit_and_measure(amdgcn::parse(std::move(text)));
    }
  }
  std::ranges::sort(seconds);
  result.megabytes_per_second =
      static_cast<double>(result.bytes) / 1e6 / seconds[seconds.size() / 2];
  return result;
}

}  // namespace warpsmith::bench
