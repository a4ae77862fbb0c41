// Runs a few lines of PTX on the CPU device.
#pragma once

#include <string>
#include <vector>

#include "harness/harness.hpp"

namespace warpsmith::test {

struct Launch {
  std::uint32_t threads = 64;
  std::uint32_t blocks = 1;
  std::uint32_t cluster = 1;
  std::string functions = {};  ///< They stand on the first line.
  CpuOptions options = {.instruction_budget = 1'000'000};
  WarningHandler warn = {};
  bool cooperative = false;
  std::string directives = {};  ///< Such as `.maxnreg 64`.
  std::string target = "sm_90a";
};

/// The body starts at line 5. `out` points at 64 bytes of zeros, and `smem` has 64. `t` is the
/// thread, and `b` the block.
inline std::string module_with(const std::string& body, const std::string& functions = {},
                               const std::string& directives = {},
                               const std::string& target = "sm_90a") {
  return ".version 8.7 .target " + target + " .address_size 64 " + functions +
         "\n.entry k(.param .u64 p) " + directives +
         "{ .shared .align 16 .b8 smem[64];\n"
         ".reg .b32 r, s, t, b; .reg .b64 out, w; .reg .pred q;\n"
         "ld.param.u64 out, [p]; mov.u32 t, %tid.x; mov.u32 b, %ctaid.x;\n" +
         body + "\n}\n";
}

inline std::vector<std::uint32_t> run_body(const std::string& body, const Launch& launch = {}) {
  const Device device = Device::cpu(launch.options, {.warn = launch.warn});
  const Buffer out = device.upload(std::vector<std::uint32_t>(16));
  device.create_stream().launch(
      device.load(module_with(body, launch.functions, launch.directives, launch.target), "k.ptx")
          .function("k"),
      {.grid = {launch.blocks},
       .block = {launch.threads},
       .cluster = {launch.cluster},
       .cooperative = launch.cooperative},
      {out.data()});
  return out.download<std::uint32_t>();
}

/// The warnings, and then the errors.
inline std::vector<Diagnostic> findings_in(const std::string& body, Launch launch = {}) {
  std::vector<Diagnostic> findings;
  launch.warn = [&](const Diagnostic& warning) {
    findings.push_back(warning);
  };
  try {
    run_body(body, launch);
  } catch (const KernelFault& fault) {
    findings.insert(findings.end(), fault.findings().begin(), fault.findings().end());
  }
  return findings;
}

/// The first error.
inline std::string finding_in(const std::string& body, const Launch& launch = {}) {
  return to_string(error_of([&] { run_body(body, launch); }));
}

/// The kinds of all findings, with spaces between. That of a warning is in parentheses.
inline std::string kinds_of(const std::vector<Diagnostic>& findings) {
  std::string kinds;
  for (const Diagnostic& finding : findings) {
    const std::string kind(to_string(finding.kind));
    kinds += kinds.empty() ? "" : " ";
    kinds += finding.severity == Severity::warning ? "(" + kind + ")" : kind;
  }
  return kinds;
}

inline std::string kinds_in(const std::string& body, const Launch& launch = {}) {
  return kinds_of(findings_in(body, launch));
}

/// Branches on `r`, so that its value matters.
inline constexpr const char* use_r = " setp.eq.u32 q, r, 12345; @q trap;";

inline std::string by_thread(int thread, const std::string& instruction) {
  return "setp.eq.u32 q, t, " + std::to_string(thread) + "; @q " + instruction + ";";
}

inline std::string by_block(int block, const std::string& instruction) {
  return "setp.eq.u32 q, b, " + std::to_string(block) + "; @q " + instruction + ";";
}

/// Checks on several schedules that the code is right with the cure, and has a finding without it.
inline void check_needs(const std::string& before, const std::string& cure,
                        const std::string& after, const std::string& kind, Launch launch = {}) {
  const std::string broken = before + "\n" + after + use_r;
  const std::string cured = before + "\n" + cure + "\n" + after + use_r;
  for (const std::uint64_t seed : {0, 1, 2, 3}) {
    INFO(cured << "\nseed " << seed);
    launch.options.seed = seed;
    const std::string kinds = kinds_in(cured, launch);
    INFO(kinds);
    CHECK(kinds.empty());
    CHECK(has(" " + kinds_in(broken, launch), " " + kind));
  }
}

}  // namespace warpsmith::test
