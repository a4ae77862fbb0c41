#include <utility>

#include "common.hpp"
#include "input.hpp"
#include "library_bundle.hpp"
#include "named_kernels.hpp"
#include "warpsmith/runtime/bundle.hpp"
#include "warpsmith/support/files.hpp"

namespace warpsmith::cli {
namespace {

Bundle bundle_of(const CompileOptions& options) {
  if (!names_a_file(options.source)) {
    return library_bundle(options);
  }
  require_no_problem({options.problem.dtype, options.shapes.empty() ? "" : options.shapes[0]});
  if (options.choices > 1) {
    fail_usage("--candidates counts a library kernel's configurations, and a file has none");
  }
  Input input = read_assembly(options.source, options.target);
  require_module(input);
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
