// The interpreter behind the CPU device. It depends on both IRs, but on neither builder.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "interp/memory/global_memory.hpp"
#include "interp/memory/touched_bytes.hpp"
#include "warpsmith/support/cpu_options.hpp"
#include "warpsmith/support/finding_rules.hpp"
#include "warpsmith/support/geometry.hpp"
#include "warpsmith/support/target.hpp"
#include "warpsmith/support/tensor_map.hpp"

namespace warpsmith::interp {

class ModuleImage;
struct Program;
namespace gcn {
class Image;
}

/// Decodes a kernel. An unsupported instruction is reported only if a thread reaches it.
std::shared_ptr<const Program> decode(std::shared_ptr<ModuleImage> image, std::string_view kernel);

/// Loads AMDGCN. `memory` must outlive the image, whose destructor frees its allocations.
std::shared_ptr<gcn::Image> load_amdgcn(std::string text, std::string name, GlobalMemory& memory);
std::shared_ptr<const Program> decode(const std::shared_ptr<gcn::Image>& image,
                                      std::string_view kernel);

/// The bytes of a variable that the module defines outside any function.
std::span<std::byte> find_variable(const ModuleImage& image, const std::string& name);
std::span<std::byte> find_variable(const gcn::Image& image, const std::string& name);

/// The size of static shared memory, including the padding that aligns the dynamic part.
std::uint32_t static_shared_bytes(const Program& program);

/// The offset of each parameter in `Launch::parameters`, followed by their total size.
std::span<const std::uint64_t> parameter_offsets(const Program& program);

struct Launch {
  LaunchConfig config;
  std::span<const std::byte> parameters;
  const CpuOptions* options;
  Target target;  ///< Its limits decide how many blocks are resident at once.
  FindingRules rules = {};
  /// Called often, while no other thread of the launch runs. An exception from it ends the launch.
  std::function<void()> between_rounds = [] {
  };
  /// The work that nothing orders before this launch.
  std::vector<std::shared_ptr<const EarlierWork>> on_other_streams = {};
  /// For a dependent launch, the one that `griddepcontrol.wait` waits for. It may be null.
  std::shared_ptr<const EarlierWork> previous = {};
};

struct Outcome {
  std::vector<Diagnostic> findings;  ///< The errors and warnings that the rules keep.
  TouchedBytes touched;
};

Outcome run(const Program& program, const Launch& launch);

/// Encodes a tensor map in the format that this device's TMA reads.
TensorMap encode_tensor_map(const TensorMapSpec& spec);

}  // namespace warpsmith::interp
