#include <filesystem>
#include <utility>

#include <fmt/core.h>

#include "amdgcn/analysis/kernels.hpp"
#include "common.hpp"
#include "input.hpp"
#include "runtime/cuda/cuda_target.hpp"
#include "runtime/modules/entry_point.hpp"
#include "warpsmith/ptx/check.hpp"
#include "warpsmith/ptx/views.hpp"
#include "warpsmith/runtime/bundle.hpp"
#include "warpsmith/support/files.hpp"

namespace warpsmith::cli {
namespace {

namespace fs = std::filesystem;

// A bare word is a kernel's name, unless only a file has it.
bool names_a_file(const std::string& source) {
  const auto catalog = bench::catalog();
  const bool is_kernel = std::ranges::count(catalog, source, &bench::LibraryKernel::name) > 0;
  return source == "-" || source.find_first_of("./") != std::string::npos ||
         (!is_kernel && fs::exists(source));
}

std::vector<std::string> files_behind(const Input& input, const std::string& source) {
  std::vector<std::string> files = {source == "-" ? "/dev/stdin" : source};
  if (amdgcn::is_amdgcn(input.text)) {
    for (const auto& file : amdgcn::read_loadable_program(input.text, input.name).included) {
      files.push_back(file->module->name());
    }
  }
  return files;
}

Bundle bundle_of(const CompileOptions& options) {
  if (!names_a_file(options.source)) {
    return Bundle(build_kernel(options.source, options.target, options.problem));
  }
  if (!options.problem.dtype.empty() || !options.problem.shape.empty()) {
    fail_usage("--dtype and --shape choose a library kernel's variant, and do not apply to a file");
  }
  Input input = read_assembly(options.source, options.target);
  if (input.language == Language::amdgcn && !amdgcn::is_amdgcn(input.text)) {
    throw Error(Diagnostic{FindingKind::target,
                           "an AMDGCN module needs .amdgcn_target, and a kernel", input.name});
  }
  require_separate_files(files_behind(input, options.source), {options.output});
  return Bundle(std::move(input.text), input.name);
}

// As ptxas has it, a suffix binds the text to its own GPU or to that GPU's family.
bool compiles_for(const ptx::Target& own, const ptx::Target& wanted) {
  if (own.name().ends_with('a')) {
    return own.name() == wanted.name();
  }
  return own.name().ends_with('f') ? cuda::runs_on(own.name(), wanted.name())
                                   : own.sm() <= wanted.sm();
}

// With no ptxas to refuse a faulty module, the checker does.
void require_valid(const Bundle& bundle, const std::string& target) {
  read_contents(bundle.text(), bundle.name()).require_target(target, "the target");
  if (is_amdgcn_target(target)) {
    return;  // Reading AMDGCN has checked it.
  }
  const ptx::Module module = ptx::parse(bundle.text(), bundle.name());
  for (const Diagnostic& diagnostic : ptx::check(module)) {
    if (diagnostic.severity == Severity::error) {
      throw Error(diagnostic);
    }
  }
  for (const ptx::Node word : ptx::find_directive(module.root(), ".target").children()) {
    const std::string_view own = word.text();
    if (own.starts_with("sm_") && !compiles_for(ptx::Target(own), ptx::Target(target))) {
      throw Error(word.diagnose(
          FindingKind::target,
          fmt::format("this module is for {}, and cannot be compiled for {}", own, target)));
    }
  }
}

}  // namespace

int compile(const CompileOptions& options) {
  require_target(options.target);
  require_separate_files(options.signature_paths, {options.output});
  Bundle bundle = bundle_of(options);
  for (const std::string& path : options.signature_paths) {
    bundle.add_signature_json(read_file(path, max_json_bytes), path);
  }
  if (options.ptx_only) {
    require_valid(bundle, options.target);
  } else {
    try {
      bundle.assemble(options.target, options.line_info);
    } catch (const Unavailable& error) {
      const char* way_out =
          is_amdgcn_target(options.target)
              ? "\n  with --text-only, the bundle is assembled where it is loaded"
              : "; with --ptx-only, the driver compiles the bundle as it loads it";
      throw Unavailable(error.diagnostic().message + way_out);
    }
  }
  bundle.write(options.output);
  if (bundle.signatures().empty()) {
    note("C and Python can call only a kernel with a --signature");
  }
  return exit_good;
}

}  // namespace warpsmith::cli
