#include <algorithm>
#include <filesystem>
#include <utility>

#include "common.hpp"
#include "input.hpp"
#include "named_kernels.hpp"
#include "warpsmith/kernels/library.hpp"
#include "warpsmith/runtime/bundle.hpp"
#include "warpsmith/support/files.hpp"

namespace warpsmith::cli {
namespace {

namespace fs = std::filesystem;

// A bare word names a kernel, unless there is a file of that name and no such kernel.
bool names_a_file(const std::string& source) {
  const bool is_kernel =
      std::ranges::count(kernels::library_presets(), source, &PresetKernel::name) > 0;
  return source == "-" || source.find_first_of("./") != std::string::npos ||
         (!is_kernel && fs::exists(source));
}

Bundle bundle_of(const CompileOptions& options) {
  if (!names_a_file(options.source)) {
    return Bundle(build_kernel(options.source, options.target, options.problem));
  }
  if (!options.problem.dtype.empty() || !options.problem.shape.empty()) {
    fail_usage("--dtype and --shape choose a library kernel's variant, and do not apply to a file");
  }
  Input input = read_assembly(options.source, options.target);
  if (input.language == Language::amdgcn && language_of(input.text) != Language::amdgcn) {
    throw Error(Diagnostic{FindingKind::target,
                           "an AMDGCN module needs .amdgcn_target, and a kernel", input.name});
  }
  require_separate_files({options.source == "-" ? "/dev/stdin" : options.source}, {options.output});
  Bundle bundle(std::move(input.text), input.name);
  require_separate_files(bundle.included_files(), {options.output});
  return bundle;
}

}  // namespace

int compile(const CompileOptions& options) {
  require_target(options.target);
  require_separate_files(options.signature_paths, {options.output});
  Bundle bundle = bundle_of(options);
  for (const std::string& path : options.signature_paths) {
    bundle.add_signature_json(read_file(path, max_json_bytes), path);
  }
  if (options.text_only) {
    bundle.validate(options.target);
  } else {
    try {
      bundle.assemble(options.target, options.line_info);
    } catch (const Unavailable& error) {
      const char* way_out =
          vendor_of(options.target) == GpuVendor::amd
              ? "\n  with --text-only, the bundle is assembled where it is loaded"
              : "; with --text-only, the driver compiles the bundle as it loads it";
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
