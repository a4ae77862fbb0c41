// Finds the modules and the launches of each kind of source, and completes their reports.
#include "warpsmith/runtime/inspect.hpp"

#include <utility>

#include <fmt/core.h>

#include "formats/launch_case.hpp"
#include "inspect/module_report.hpp"
#include "inspect/occupancy.hpp"
#include "runtime/modules/entry_point.hpp"
#include "warpsmith/support/language.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith {
namespace {

using inspection::DeclaredKernel;
using inspection::ModuleText;

constexpr std::uint32_t typical_block_threads = 256;

void add_note(Inspection& inspection, std::string note) {
  if (!contains(inspection.notes, note)) {
    inspection.notes.push_back(std::move(note));
  }
}

std::vector<DeclaredKernel> kernels_in(const ModuleText& module, const InspectOptions& options,
                                       Inspection& inspection) {
  std::vector<std::string> notes;
  std::vector<DeclaredKernel> kernels = language_of(module.text) == Language::amdgcn
                                            ? inspection::report_amdgcn(module, options)
                                            : inspection::report_ptx(module, options, notes);
  if (kernels.empty()) {
    throw Error(Diagnostic{FindingKind::argument,
                           "this module has no kernel, which is an .entry or an .amdhsa_kernel",
                           module.name});
  }
  for (std::string& note : notes) {
    add_note(inspection, std::move(note));
  }
  return kernels;
}

// What the options give overrides the launch, and that overrides what the kernel declares.
void add_kernel(Inspection& inspection, DeclaredKernel kernel,
                const std::optional<LaunchConfig>& launch, const InspectOptions& options) {
  KernelReport& report = kernel.report;
  const std::uint64_t own_block =
      launch ? launch->block.volume() : kernel.threads.value_or(typical_block_threads);
  const std::uint64_t block = options.threads ? *options.threads : own_block;
  if (options.shared_bytes) {
    report.dynamic_shared_bytes = options.shared_bytes;
  } else if (launch) {
    report.dynamic_shared_bytes = launch->shared_bytes;
  }
  if (block < 1 || block > max_block_threads) {
    throw Error(FindingKind::launch,
                fmt::format("a block of '{}' would have {} threads, but must have 1 to {}",
                            report.name, block, max_block_threads));
  }
  report.occupancy = inspection::occupancy_of(report, static_cast<std::uint32_t>(block));
  report.occupancy.is_assumed = !options.threads && !launch && !kernel.threads;
  if (kernel.takes_dynamic_shared && !report.dynamic_shared_bytes) {
    add_note(inspection, fmt::format("the occupancy of '{}' leaves out its dynamic shared memory; "
                                     "give the size with --shared-bytes",
                                     report.name));
  }
  inspection.kernels.push_back(std::move(report));
}

std::optional<LaunchConfig> launch_in(const Bundle& module, const std::string& kernel) {
  const auto found = module.signatures().find(kernel);
  if (found == module.signatures().end()) {
    return std::nullopt;
  }
  return LaunchConfig{.block = found->second.block, .shared_bytes = found->second.shared_bytes};
}

void add_bundle(Inspection& inspection, const Bundle& bundle, const std::string& variant,
                const InspectOptions& options) {
  std::size_t number = 0;
  for (const Bundle& module : bundle.modules()) {
    number += bundle.is_sequence() ? 1 : 0;
    InspectOptions own = options;
    own.target = options.target.empty() ? module.target() : options.target;
    const ModuleText source = {module.text(), module.name(),
                               own.target == module.target() ? module.machine_code() : ""};
    for (DeclaredKernel& kernel : kernels_in(source, own, inspection)) {
      const std::optional<LaunchConfig> launch = launch_in(module, kernel.report.name);
      kernel.report.variant = variant;
      kernel.report.launch = launch ? number : 0;
      add_kernel(inspection, std::move(kernel), launch, options);
    }
  }
}

}  // namespace

Inspection inspect(const std::string& text, const InspectOptions& options,
                   const std::string& name) {
  const ModuleText module = {
      text, name.empty() ? std::string(placeholder_name(language_of(text))) : name};
  Inspection inspection;
  for (DeclaredKernel& kernel : kernels_in(module, options, inspection)) {
    add_kernel(inspection, std::move(kernel), std::nullopt, options);
  }
  return inspection;
}

Inspection inspect(const Program& program, const InspectOptions& options) {
  return inspect(Bundle(program), options);
}

Inspection inspect(const Bundle& bundle, const InspectOptions& options) {
  Inspection inspection;
  if (bundle.variants().empty()) {
    add_bundle(inspection, bundle, "", options);
  }
  for (const BundleVariant& variant : bundle.variants()) {
    add_bundle(inspection, variant.bundle, variant.name, options);
  }
  return inspection;
}

Inspection inspect_launch_case(const std::filesystem::path& path, const InspectOptions& options) {
  const LaunchCase launch = read_launch_case(path);
  const ModuleText module = {launch.text, launch.kernel_path.string()};
  const std::string name = read_contents(module.text, module.name).entry_point(launch.kernel).name;
  Inspection inspection;
  for (DeclaredKernel& kernel : kernels_in(module, options, inspection)) {
    if (kernel.report.name == name) {
      add_kernel(inspection, std::move(kernel), launch.config, options);
    }
  }
  return inspection;
}

}  // namespace warpsmith
