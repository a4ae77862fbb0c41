// The interpreter behind the CPU device. It depends on both IRs, but on neither builder.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "interp/memory/earlier_work.hpp"
#include "interp/memory/global_memory.hpp"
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
  /// Finds an access that conflicts with this one, in work that nothing orders before the launch.
  /// It is empty if there is no such work. Any of the launch's threads may call it.
  std::function<std::optional<EarlierAccess>(const Access&)> find_unordered = {};
  /// For a dependent launch, the one that `griddepcontrol.wait` waits for. It may be null.
  std::shared_ptr<const PreviousLaunch> previous = {};
  bool is_checked = true;           ///< If not, only a finding that stops the launch is reported.
  bool names_source_lines = false;  ///< Whether findings prefer them to the lines of the assembly.
  bool notes_reaches = false;
};

struct Outcome {
  std::vector<Diagnostic> findings = {};  ///< The errors and warnings that the rules keep.
  std::vector<Diagnostic> allowed = {};
  bool is_stopped = false;    ///< By the last finding,
  bool is_assertion = false;  ///< which is of an assertion.
  TouchedBytes touched = {};
  std::vector<Reach> reaches = {};
};

/// The source lines that lead to an instruction, innermost first.
std::vector<SourceFrame> frames_of(const Program& program, CodePoint point);
/// The user's own line among them, such as "gemm.cpp:42". Empty if there are none.
std::string users_line(const std::vector<SourceFrame>& frames);

/// How many blocks a multiprocessor holds at once, if registers are not counted.
std::uint64_t resident_blocks(const Program& program, Target target, std::uint64_t threads,
                              std::uint64_t dynamic_shared_bytes);

Outcome run(const Program& program, const Launch& launch);

/// Encodes a tensor map in the format that this device's TMA reads.
TensorMap encode_tensor_map(const TensorMapSpec& spec);

}  // namespace warpsmith::interp
