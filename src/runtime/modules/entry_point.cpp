#include "runtime/modules/entry_point.hpp"

#include <algorithm>
#include <limits>

#include <fmt/core.h>

#include "amdgcn/analysis/includes.hpp"
#include "amdgcn/analysis/kernels.hpp"
#include "amdgcn/analysis/sections.hpp"
#include "support/debug_variables.hpp"
#include "support/expr/print_format.hpp"
#include "warpsmith/ptx/views.hpp"
#include "warpsmith/support/language.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith {
namespace {

[[noreturn]] void refuse(const EntryPoint& entry, const std::string& reason) {
  throw Error(FindingKind::launch, fmt::format("cannot launch '{}': {}", entry.name, reason));
}

bool is_within(Dim3 size, Dim3 limit) {
  return size.x >= 1 && size.y >= 1 && size.z >= 1 && size.x <= limit.x && size.y <= limit.y &&
         size.z <= limit.z;
}

void check_threads(const EntryPoint& entry, Dim3 block) {
  const Dim3 largest = {1024, 1024, entry.amd_target ? 1024U : 64U};
  if (!is_within(block, largest) || block.volume() > max_block_threads) {
    refuse(entry, fmt::format("the block is {}, but must have 1 to 1024 threads{}",
                              to_string(block), entry.amd_target ? "" : ", and at most 64 in z"));
  }
  if (entry.required_block && block != *entry.required_block) {
    refuse(entry, fmt::format("the block is {}, but {} is {}", to_string(block),
                              entry.amd_target ? ".reqd_workgroup_size" : ".reqntid",
                              to_string(*entry.required_block)));
  }
  if (entry.largest_block && block.volume() > entry.largest_block->volume()) {
    refuse(entry, fmt::format("the block has {} threads, but {} allows {}", block.volume(),
                              entry.amd_target ? ".max_flat_workgroup_size" : ".maxntid",
                              entry.largest_block->volume()));
  }
}

void check_amd_launch(const EntryPoint& entry, const LaunchConfig& config) {
  if (config.cluster != Dim3{}) {
    refuse(entry, fmt::format("the cluster is {}, but an AMD GPU has no clusters",
                              to_string(config.cluster)));
  }
  if (config.dependent) {
    refuse(entry, "an AMD GPU has no dependent launch");
  }
  if (config.cooperative) {
    refuse(entry, "a cooperative launch is supported only for PTX");
  }
}

void check_cluster(const EntryPoint& entry, const DeviceInfo& device, Dim3 cluster) {
  const std::uint32_t most = device.max_cluster_blocks;
  if (!is_within(cluster, {most, most, most}) || cluster.volume() > most) {
    refuse(entry, fmt::format("the cluster is {}, but {}", to_string(cluster),
                              most == 1 ? device.target + " has no clusters"
                                        : fmt::format("must have 1 to {} blocks", most)));
  }
}

// Zero has the same bits in every type.
bool is_zero(const ParameterBytes& parameter) {
  const std::span bytes(static_cast<const std::byte*>(parameter.data), parameter.size);
  return std::ranges::all_of(bytes, [](std::byte byte) { return byte == std::byte{}; });
}

ModuleContents read_amdgcn_contents(const std::string& text, const std::string& name) {
  const amdgcn::Program program = amdgcn::read_loadable_program(text, name);
  ModuleContents contents = {name, {}, std::string(to_string(program.gpu))};
  for (const amdgcn::KernelMetadata& kernel : amdgcn::kernels_of(program)) {
    EntryPoint entry = {.name = kernel.name,
                        .required_block = kernel.required_size,
                        .largest_block = Dim3{kernel.most_threads},
                        .static_shared_bytes = kernel.lds_bytes,
                        .amd_target = amdgcn::target_of(program.gpu)};
    for (const amdgcn::KernelMetadata::Argument& argument : kernel.arguments) {
      if (!argument.is_hidden()) {
        const std::string place = fmt::format("at offset {}", argument.offset);
        entry.parameters.push_back({argument.name.empty() ? place : argument.name, argument.size,
                                    argument.type, argument.offset});
      }
    }
    contents.entry_points.push_back(std::move(entry));
  }
  contents.needs_other_files = amdgcn::needs_other_files(program);
  contents.prints_by_trap = std::ranges::any_of(program.steps, [](const amdgcn::Step& step) {
    return step.match.name == "s_trap" && step.instruction.operands.at(0).integer == print_trap;
  });
  contents.uses_fp8 = std::ranges::any_of(
      program.steps, [](const amdgcn::Step& step) { return amdgcn::uses_fp8(step.match.name); });
  contents.has_variables = std::ranges::any_of(program.directives, [](const auto& directive) {
    const std::string_view section =
        directive.name == ".section" ? directive.place.node.first().next().text() : directive.name;
    return section.starts_with(".data") || section.starts_with(".bss") || section == ".comm";
  });
  contents.variables = amdgcn::exported_variables(program);
  contents.has_variables |= !contents.variables.empty();
  return contents;
}

std::vector<std::string> variables_defined_in(const ptx::Module& module) {
  std::vector<std::string> names;
  for (const ptx::VariableView& variable : ptx::variables(module)) {
    const bool is_data = variable.space == Space::global || variable.space == Space::constant;
    if (is_data && variable.type && variable.linkage != ".extern") {
      names.emplace_back(variable.name);
    }
  }
  return names;
}

}  // namespace

ModuleContents read_contents(const std::string& text, const std::string& name) {
  if (language_of(text) == Language::amdgcn) {
    return read_amdgcn_contents(text, name);
  }
  const ptx::Module module = ptx::parse(text, name);
  ModuleContents contents = {name, {}};
  for (const ptx::FunctionView& kernel : ptx::kernels(module)) {
    EntryPoint entry = {.name = std::string(kernel.name),
                        .required_block = kernel.dimensions(".reqntid"),
                        .largest_block = kernel.dimensions(".maxntid"),
                        .required_cluster = kernel.dimensions(".reqnctapercluster")};
    const std::vector<std::uint64_t> offsets = kernel.parameter_offsets();
    for (const ptx::VariableView& parameter : kernel.parameters) {
      const bool is_number = parameter.dimensions.empty() && parameter.vector_width == 1;
      entry.parameters.push_back({std::string(parameter.name), parameter.bytes(),
                                  is_number ? parameter.type.value_or(b8) : b8,
                                  offsets[entry.parameters.size()]});
    }
    contents.entry_points.push_back(std::move(entry));
  }
  ptx::walk(module.root(), [&](ptx::Node node) {
    if (node.kind() == ptx::Kind::declaration) {
      for (const ptx::VariableView& variable : ptx::variables(node)) {
        contents.has_variables |= variable.space == Space::global;
        contents.has_own_stack |= variable.space == Space::local;
      }
    } else if (node.kind() == ptx::Kind::instruction) {
      const std::string_view opcode = ptx::InstructionView(node).opcode;
      contents.has_own_stack |= opcode == "call" || opcode == "alloca";
    }
  });
  contents.variables = variables_defined_in(module);
  contents.has_variables |= !contents.variables.empty();
  if (contains(contents.variables, debug::wait_limit_variable)) {
    contents.bounded_waits = bounded_waits_of(module);
  }
  return contents;
}

std::vector<std::string> ModuleContents::kernel_names() const {
  std::vector<std::string> names(entry_points.size());
  std::ranges::transform(entry_points, names.begin(), &EntryPoint::name);
  return names;
}

const EntryPoint& ModuleContents::entry_point(std::string_view kernel) const {
  const auto found = std::ranges::find(entry_points, kernel, &EntryPoint::name);
  if (found == entry_points.end()) {
    const std::vector<std::string> names = kernel_names();
    throw Error(FindingKind::launch,
                fmt::format("{} has no kernel named '{}'; it has {}", name, kernel,
                            names.empty() ? "none" : join(names, ", ")));
  }
  return *found;
}

void ModuleContents::require_variable(std::string_view variable) const {
  if (contains(variables, variable)) {
    return;
  }
  const char* rule =
      gfx_target.empty()
          ? "the host can reach the .global and .const variables that are defined outside any "
            "function"
          : "the host can reach data that has a .size, is .globl or .weak, and is not .hidden";
  throw Error(
      Diagnostic{.kind = FindingKind::argument,
                 .message = fmt::format("{} has no variable named '{}'; it has {}", name, variable,
                                        variables.empty() ? "none" : join(variables, ", ")),
                 .notes = {rule}});
}

void ModuleContents::require_target(const std::string& target, const std::string& whose) const {
  const bool is_amd = vendor_of(target) == GpuVendor::amd;
  if (gfx_target.empty() ? !is_amd : gfx_target == target) {
    return;
  }
  const std::string own = gfx_target.empty() ? "PTX" : "AMDGCN for " + gfx_target;
  const std::string wanted = is_amd ? "AMDGCN for " + target : "PTX";
  throw Error(Diagnostic{FindingKind::target,
                         fmt::format("this module is {}, but {} is {}, which takes only {}", own,
                                     whose, target, wanted),
                         name});
}

std::string file_name_of(const Program& program) {
  return program.entry + std::string(extension_of(language_of(program.text)));
}

LaunchConfig checked_block(const EntryPoint& entry, const DeviceInfo& device, LaunchConfig config) {
  check_threads(entry, config.block);
  if (entry.amd_target) {
    check_amd_launch(entry, config);
  }
  if (entry.required_cluster && config.cluster == Dim3{}) {
    config.cluster = *entry.required_cluster;
  }
  if (entry.required_cluster && config.cluster != *entry.required_cluster) {
    refuse(entry, fmt::format("the cluster is {}, but .reqnctapercluster is {}",
                              to_string(config.cluster), to_string(*entry.required_cluster)));
  }
  check_cluster(entry, device, config.cluster);
  // The CPU device can also run AMDGCN for a target other than its own.
  const std::uint32_t most_shared =
      entry.amd_target
          ? std::min(device.max_shared_bytes, entry.amd_target->limits().block_shared_bytes)
          : device.max_shared_bytes;
  if (std::uint64_t{entry.static_shared_bytes} + config.shared_bytes > most_shared) {
    refuse(entry, fmt::format("it needs {} static and {} dynamic bytes of shared memory, but this "
                              "device allows {} per block",
                              entry.static_shared_bytes, config.shared_bytes, most_shared));
  }
  return config;
}

void check_grid(const EntryPoint& entry, const LaunchConfig& config) {
  constexpr Dim3 largest = {0x7FFFFFFF, 65535, 65535};
  const Dim3 grid = config.grid;
  const Dim3 cluster = config.cluster;
  if (!is_within(grid, largest)) {
    refuse(entry, fmt::format("the grid is {}, but must be from (1, 1, 1) to {}", to_string(grid),
                              to_string(largest)));
  }
  const std::uint64_t threads_in_x = std::uint64_t{grid.x} * config.block.x;
  if (entry.amd_target && threads_in_x > std::numeric_limits<std::uint32_t>::max()) {
    refuse(entry,
           fmt::format(
               "the grid has {} threads in x, but on an AMD GPU that number must fit in 32 bits",
               threads_in_x));
  }
  if (grid.x % cluster.x != 0 || grid.y % cluster.y != 0 || grid.z % cluster.z != 0) {
    refuse(
        entry,
        fmt::format("the grid {} is not a multiple of the cluster {}; both are measured in blocks",
                    to_string(grid), to_string(cluster)));
  }
}

void check_parameters(const EntryPoint& entry, std::span<const ParameterBytes> parameters) {
  if (parameters.size() != entry.parameters.size()) {
    refuse(entry, fmt::format("it takes {}, but got {}",
                              count_of(entry.parameters.size(), "parameter"), parameters.size()));
  }
  if (parameters.size() > max_parameters) {
    refuse(entry, fmt::format("it takes more than the limit of {} parameters", max_parameters));
  }
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    const EntryPoint::Parameter& wanted = entry.parameters[i];
    if (parameters[i].size != wanted.size) {
      refuse(entry, fmt::format("parameter {} ({}) has {} bytes, but the argument has {}", i + 1,
                                wanted.name, wanted.size, parameters[i].size));
    }
    if (is_misread(entry, i, parameters[i].type) && !is_zero(parameters[i])) {
      throw Error(FindingKind::argument,
                  fmt::format("cannot launch '{}': {}; convert it, or to pass its bits, "
                              "write ParameterBytes(&value, sizeof value)",
                              entry.name, describe_misreading(entry, i, parameters[i].type)));
    }
  }
}

LaunchConfig checked_launch(const EntryPoint& entry, const DeviceInfo& device,
                            const LaunchConfig& config,
                            std::span<const ParameterBytes> parameters) {
  const LaunchConfig checked = checked_block(entry, device, config);
  check_grid(entry, checked);
  check_parameters(entry, parameters);
  return checked;
}

bool is_misread(const EntryPoint& entry, std::size_t parameter, Type argument) {
  const Type declared = entry.parameters[parameter].type;
  return declared != argument && !is_bits(declared) && !is_bits(argument) &&
         (is_float(declared) || is_float(argument));
}

std::string describe_misreading(const EntryPoint& entry, std::size_t parameter, Type argument) {
  const EntryPoint::Parameter& declared = entry.parameters[parameter];
  return fmt::format(
      "parameter {} ({}) is {}, and would misread the bits of {}", parameter + 1, declared.name,
      to_string(declared.type),
      is_float(argument) ? fmt::format("this {}", to_string(argument)) : std::string("an integer"));
}

}  // namespace warpsmith
