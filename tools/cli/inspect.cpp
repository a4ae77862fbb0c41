#include "warpsmith/runtime/inspect.hpp"

#include <cstdio>
#include <filesystem>
#include <vector>

#include <fmt/core.h>

#include "common.hpp"
#include "folder_walk.hpp"
#include "input.hpp"
#include "named_kernels.hpp"
#include "warpsmith/support/files.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::cli {
namespace {

// A report of an earlier run may lie in a case's folder, and can be replaced.
bool is_part_of_a_case(const std::filesystem::path& file) {
  return is_launch_file(file) || lower_case(file.extension().string()) != ".json";
}

Inspection inspect_case(const InspectArguments& arguments, const InspectOptions& options) {
  Inspection inspection = inspect_launch_case(arguments.source, options);
  if (!arguments.json_path.empty()) {
    const std::filesystem::path given = std::filesystem::absolute(arguments.source);
    const std::vector<std::filesystem::path> files =
        walk_folder(is_launch_file(given) ? given.parent_path() : given, is_part_of_a_case).files;
    require_separate_files({files.begin(), files.end()}, {arguments.json_path});
  }
  return inspection;
}

Inspection inspect_file(const InspectArguments& arguments, const InspectOptions& options) {
  const std::string& path = arguments.source;
  require_no_problem(arguments.problem);
  require_separate_files({path == "-" ? "/dev/stdin" : path}, {arguments.json_path});
  if (std::error_code missing;
      std::filesystem::is_directory(path, missing) || is_launch_file(path)) {
    return inspect_case(arguments, options);
  }
  const Input input = read_assembly(path, options.target);
  if (Bundle::is_bundle(input.text)) {
    return warpsmith::inspect(Bundle::parse(input.text, input.name), options);
  }
  require_module(input);
  if (input.language == Language::amdgcn && !arguments.json_path.empty()) {
    require_separate_files(Bundle(input.text, input.name).included_files(), {arguments.json_path});
  }
  return warpsmith::inspect(input.text, options, input.name);
}

Inspection inspect_source(const InspectArguments& arguments) {
  InspectOptions options = {.target = arguments.target,
                            .ptxas = arguments.ptxas,
                            .threads = arguments.threads,
                            .shared_bytes = arguments.shared_bytes};
  if (!options.target.empty()) {
    require_target(options.target);
  }
  if (names_a_file(arguments.source)) {
    return inspect_file(arguments, options);
  }
  if (options.target.empty()) {
    options.target = DeviceInfo().target;
  }
  return warpsmith::inspect(build_kernel(arguments.source, options.target, arguments.problem),
                            options);
}

}  // namespace

int inspect(const InspectArguments& arguments) {
  const Inspection inspection = inspect_source(arguments);
  const WithCode with_code = arguments.with_code ? WithCode::yes : WithCode::no;
  // Text before the JSON would keep a reader of the pipe from parsing it.
  if (arguments.json_path != "/dev/stdout") {
    fmt::print("{}", to_string(inspection, with_code));
    std::fflush(stdout);
  }
  if (!arguments.json_path.empty()) {
    write_file(arguments.json_path, to_json(inspection, with_code));
  }
  return exit_good;
}

}  // namespace warpsmith::cli
