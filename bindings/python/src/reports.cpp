// `lift` and `inspect`, as the command line has them.
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "parts.hpp"
#include "turns.hpp"
#include "warpsmith/amdgcn/lift.hpp"
#include "warpsmith/ptx/lift.hpp"
#include "warpsmith/runtime/inspect.hpp"
#include "warpsmith/support/language.hpp"

namespace warpsmith::python {
namespace {

namespace nb = nanobind;

nb::bytes lift_text(const nb::bytes& bytes, const std::string& given_name,
                    const std::string& target, bool with_main,
                    const std::map<std::string, std::int64_t>& symbols,
                    const std::vector<std::string>& include_folders) {
  const std::string text = string_of(bytes);
  const std::string gpu = target.empty() ? "" : std::string(Target(target, {}).name());
  const Language language = language_of(text, given_name, target);
  const std::string name =
      given_name.empty() ? std::string(placeholder_name(language)) : given_name;
  if (language == Language::amdgcn) {
    const std::string amd_gpu = vendor_of(gpu) == GpuVendor::amd ? gpu : "";
    return bytes_of(
        amdgcn::lift(amdgcn::parse(text, name), {with_main, amd_gpu, symbols, include_folders}));
  }
  return bytes_of(ptx::lift(ptx::parse(text, name), {with_main}));
}

// Gives the report as text and as JSON.
nb::tuple inspect_bytes(const nb::bytes& bytes, const std::string& name, const std::string& target,
                        const nb::bytes& ptxas, std::optional<std::uint32_t> threads,
                        std::optional<std::uint32_t> shared_bytes, bool with_code) {
  const std::string source = string_of(bytes);
  const InspectOptions options = {.target = target,
                                  .ptxas = string_of(ptxas),
                                  .threads = threads,
                                  .shared_bytes = shared_bytes};
  const Inspection inspection = [&] {
    const nb::gil_scoped_release unlocked;
    const Turn turn(DeviceKind::cuda);  // It does not wait for the CPU device.
    return Bundle::is_bundle(source)
               ? inspect(Bundle::parse(source, name.empty() ? "<bundle>" : name), options)
               : inspect(source, options, name);
  }();
  const WithCode code = with_code ? WithCode::yes : WithCode::no;
  return nb::make_tuple(text_of(to_string(inspection, code)), text_of(to_json(inspection, code)));
}

}  // namespace

void add_reports(nb::module_& module) {
  using namespace nb::literals;
  module.def("lift", lift_text);
  module.def("inspect", inspect_bytes, "source"_a, "name"_a, "target"_a, "ptxas"_a,
             "threads"_a.none(), "shared_bytes"_a.none(), "with_code"_a);
}

}  // namespace warpsmith::python
