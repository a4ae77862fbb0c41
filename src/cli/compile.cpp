#include <filesystem>
#include <utility>

#include <fmt/core.h>

#include "amdgcn/analysis/kernels.hpp"
#include "cli/common.hpp"
#include "cli/input.hpp"
#include "runtime/entry_point.hpp"
#include "support/text.hpp"
#include "warpsmith/ptx/check.hpp"
#include "warpsmith/runtime/bundle.hpp"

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

Bundle bundle_of(const CompileOptions& options) {
  if (!names_a_file(options.source)) {
    return Bundle(build_kernel(options.source, options.target, options.problem));
  }
  if (!options.problem.dtype.empty() || !options.problem.shape.empty()) {
    fail_usage("--dtype and --shape choose a library kernel's variant, and do not apply to a file");
  }
  Input input = read_assembly(options.source, options.target);
  if (input.language == Language::amdgcn && !amdgcn::is_amdgcn(input.text)) {
    throw Error(
        Diagnostic{"target", "an AMDGCN module needs .amdgcn_target, and a kernel", input.name});
  }
  return Bundle(std::move(input.text), input.name);
}

void require_new_output(const CompileOptions& options) {
  std::vector<std::string> inputs = options.signature_paths;
  inputs.push_back(options.source);
  for (const std::string& input : inputs) {
    std::error_code missing;
    if (names_a_file(input) && fs::equivalent(input, options.output, missing)) {
      fail_usage(fmt::format("the bundle would replace its input '{}'", input));
    }
  }
}

// With no ptxas to refuse a faulty module, the checker does.
void require_valid(const Bundle& bundle, const std::string& target) {
  read_contents(bundle.text(), bundle.name()).require_target(target, "the target");
  if (is_amdgcn_target(target)) {
    return;  // Reading AMDGCN has checked it.
  }
  for (const Diagnostic& diagnostic : ptx::check(bundle.text(), bundle.name())) {
    if (diagnostic.severity == Severity::error) {
      throw Error(diagnostic);
    }
  }
}

}  // namespace

int compile(const CompileOptions& options) {
  require_target(options.target);
  require_new_output(options);
  Bundle bundle = bundle_of(options);
  for (const std::string& path : options.signature_paths) {
    bundle.add_signature_json(read_file(path), path);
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
    fmt::print(stderr, "warpsmith: note: C and Python can call only a kernel with a --signature\n");
  }
  return exit_good;
}

}  // namespace warpsmith::cli
