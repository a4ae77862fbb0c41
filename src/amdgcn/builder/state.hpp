// All that a builder has been told.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "amdgcn/builder/allocator.hpp"
#include "amdgcn/checker/match.hpp"
#include "warpsmith/amdgcn/builder.hpp"

namespace warpsmith::amdgcn {

struct Line {
  std::string text;
  Location where;
  bool is_label = false;
};

struct KernelArgument {
  std::string name;
  std::uint32_t offset;
  std::uint32_t size;
  bool is_pointer;
};

struct KernelLabel {
  std::string name;
  Location where;
  bool is_bound = false;
  bool is_used = false;
};

struct KernelState {
  KernelState(Gpu gpu, std::string name, Location where);

  KernelLabel& label_of(Label label, Location where);
  std::uint32_t argument_bytes() const;
  /// VGPRs and AGPRs share one file, in which the AGPRs start here.
  int accum_offset() const;
  int vector_registers() const;
  /// In one workgroup, as far as the registers allow.
  std::uint64_t most_threads() const;

  Gpu gpu;
  std::string name;
  Location where;
  std::uint32_t owner;
  Allocator allocator;
  Gprs argument_pointer;
  std::array<Gprs, 3> workgroup_ids;
  Gprs thread_ids;

  int workgroup_axes = 1;
  std::optional<Dim3> workgroup_size;
  std::uint32_t lds_bytes = 0;
  std::vector<KernelArgument> arguments;
  std::vector<KernelLabel> labels;
  std::vector<Line> lines;
};

struct ModuleState {
  Gpu gpu;
  ModuleOptions options;
  std::vector<KernelState> kernels = {};
};

/// Throws unless the name is as in C.
void require_name(std::string_view name, Location where);

/// The instruction as the assembler reads it. Throws unless the spec has it.
std::string checked_text(const Call& call, KernelState& kernel);

/// The kernels' code, descriptors and metadata.
std::string module_text(Gpu gpu, std::span<const KernelState> kernels, bool line_info);

}  // namespace warpsmith::amdgcn
