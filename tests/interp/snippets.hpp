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
};

/// The body starts at line 5. `out` points at 64 bytes of zeros, and `smem` has 64. `t` is the
/// thread, and `b` the block.
inline std::string module_with(const std::string& body, const std::string& functions = {}) {
  return ".version 8.7 .target sm_90a .address_size 64 " + functions +
         "\n.entry k(.param .u64 p) { .shared .align 16 .b8 smem[64];\n"
         ".reg .b32 r, s, t, b; .reg .b64 out, w; .reg .pred q;\n"
         "ld.param.u64 out, [p]; mov.u32 t, %tid.x; mov.u32 b, %ctaid.x;\n" +
         body + "\n}\n";
}

inline std::vector<std::uint32_t> run_body(const std::string& body, const Launch& launch = {}) {
  const Device device = Device::cpu(launch.options);
  const Buffer out = device.upload(std::vector<std::uint32_t>(16));
  device.create_stream().launch(
      device.load(module_with(body, launch.functions), "k.ptx").function("k"),
      {.grid = {launch.blocks}, .block = {launch.threads}, .cluster = {launch.cluster}},
      {out.data()});
  return out.download<std::uint32_t>();
}

/// The first.
inline std::string finding_in(const std::string& body, const Launch& launch = {}) {
  return to_string(error_of([&] { run_body(body, launch); }));
}

/// The kinds of all findings, with spaces between.
inline std::string kinds_in(const std::string& body, const Launch& launch = {}) {
  std::string kinds;
  try {
    run_body(body, launch);
  } catch (const KernelFault& fault) {
    for (const Diagnostic& finding : fault.findings()) {
      kinds.append(kinds.empty() ? "" : " ").append(to_string(finding.kind));
    }
  }
  return kinds;
}

}  // namespace warpsmith::test
