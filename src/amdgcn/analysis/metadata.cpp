// Validates the metadata, which the runtime uses to launch a kernel, against the kernel's
// descriptor.
#include <algorithm>
#include <set>
#include <span>

#include <fmt/core.h>

#include "amdgcn/analysis/argument_loads.hpp"
#include "amdgcn/analysis/program.hpp"
#include "amdgcn/analysis/yaml.hpp"
#include "support/affixes.hpp"

namespace warpsmith::amdgcn {
namespace {

class MetadataChecker {
 public:
  MetadataChecker(const Program& program, const Place& block, const Reports& reports)
      : program_(program), block_(block), reports_(reports) {}

  // Adds the kernels that the block describes to `named`.
  void check(std::set<std::string>& named) const {
    const Yaml root = read_yaml(block_.node);
    required(root, "amdhsa.version");
    if (const Yaml* kernels = required(root, "amdhsa.kernels")) {
      for (const Yaml& kernel : kernels->children) {
        check_kernel(kernel, named);
      }
    }
  }

 private:
  Diagnostic finding_at(const Yaml& value, const std::string& message) const {
    return Place{block_.source, value.line}.diagnose(FindingKind::metadata, message);
  }

  void refuse(const Yaml& value, const std::string& message) const {
    reports_.refused(finding_at(value, message));
  }

  void object_to(const Yaml& value, const std::string& message) const {
    reports_.accepted(finding_at(value, message));
  }

  const Yaml* required(const Yaml& map, std::string_view key) const {
    const Yaml* value = map.find(key);
    if (value == nullptr) {
      refuse(map, fmt::format("the metadata needs {} here", key));
    }
    return value;
  }

  std::optional<std::int64_t> number(const Yaml& map, std::string_view key) const {
    const Yaml* value = required(map, key);
    if (value != nullptr && !value->integer()) {
      refuse(*value, fmt::format("{} must be a number, but is '{}'; symbols are not evaluated here",
                                 key, value->text));
    }
    return value != nullptr ? value->integer() : std::nullopt;
  }

  void check_kernel(const Yaml& kernel, std::set<std::string>& named) const {
    for (const std::string_view key : {".kernarg_segment_align", ".sgpr_count", ".vgpr_count"}) {
      number(kernel, key);
    }
    if (number(kernel, ".wavefront_size").value_or(64) != 64) {
      object_to(*kernel.find(".wavefront_size"),
                fmt::format(".wavefront_size must be 64, because a wavefront of {} has 64 lanes",
                            to_string(program_.gpu)));
    }
    if (const std::int64_t size = number(kernel, ".max_flat_workgroup_size").value_or(1);
        size < 1 || size > 1024) {
      object_to(*kernel.find(".max_flat_workgroup_size"),
                "a workgroup must have 1 to 1024 threads");
    }
    const ArgumentBytes arguments = check_arguments(kernel);
    const Descriptor* descriptor = descriptor_of(kernel, named);
    if (descriptor != nullptr) {
      check_argument_loads(program_, *descriptor, arguments, reports_.accepted);
    }
    check_sizes(kernel, descriptor);
  }

  // AMD ships kernels whose two sizes differ, so a difference is only a warning.
  void check_sizes(const Yaml& kernel, const Descriptor* descriptor) const {
    for (const std::string_view field :
         {"group_segment_fixed_size", "private_segment_fixed_size"}) {
      const std::string key = fmt::format(".{}", field);
      const std::optional<std::int64_t> stated = number(kernel, key);
      if (descriptor == nullptr || !stated) {
        continue;
      }
      const std::optional<std::int64_t> own =
          descriptor->fields.contains(field) ? descriptor->value_of(field) : 0;
      if (own && own != stated) {
        reports_.accepted(as_warning(finding_at(
            *kernel.find(key), fmt::format("{} is {} here, but {} in the descriptor at {}", key,
                                           *stated, *own, descriptor->place.describe()))));
      }
    }
  }

  const Descriptor* descriptor_of(const Yaml& kernel, std::set<std::string>& named) const {
    const Yaml* name = required(kernel, ".name");
    const Yaml* symbol = required(kernel, ".symbol");
    if (name == nullptr || symbol == nullptr) {
      return nullptr;
    }
    std::string_view label = symbol->text;
    const bool has_suffix = remove_suffix(label, ".kd");
    const auto found = program_.descriptor_of_kernel.find(label);
    if (!has_suffix || found == program_.descriptor_of_kernel.end()) {
      refuse(*symbol, fmt::format(".symbol is '{}', but must be the name of an .amdhsa_kernel "
                                  "followed by '.kd', as in '{}.kd'",
                                  symbol->text, name->text));
      named.insert(name->text);
      return nullptr;
    }
    named.insert(found->first);
    return &program_.descriptors[found->second];
  }

  // The runtime copies each argument by its offset and its size.
  ArgumentBytes check_arguments(const Yaml& kernel) const {
    const std::optional<std::int64_t> segment = number(kernel, ".kernarg_segment_size");
    const Yaml* arguments = kernel.find(".args");
    std::map<std::int64_t, std::int64_t> ends;
    for (const Yaml& argument :
         arguments != nullptr ? std::span(arguments->children) : std::span<const Yaml>()) {
      required(argument, ".value_kind");
      const std::optional<std::int64_t> offset = number(argument, ".offset");
      const std::optional<std::int64_t> size = number(argument, ".size");
      if (!offset || !size || *size == 0) {
        continue;
      }
      const std::int64_t end = *offset + *size;
      const auto after = ends.lower_bound(end);
      if (segment && end > *segment) {
        object_to(
            argument,
            fmt::format("this argument ends at byte {}, beyond the .kernarg_segment_size of {}",
                        end, *segment));
      } else if (after != ends.begin() && std::prev(after)->second > *offset) {
        object_to(argument, fmt::format("this argument overlaps the one at offset {}",
                                        std::prev(after)->first));
      }
      ends.emplace(*offset, end);
    }
    return {segment, std::move(ends)};
  }

  const Program& program_;
  const Place& block_;
  const Reports& reports_;
};

}  // namespace

void check_metadata(const Program& program, const Reports& reports) {
  std::set<std::string> named;
  for (const Place& block : program.metadata) {
    try {
      MetadataChecker(program, block, reports).check(named);
    } catch (const Error& error) {
      reports.refused(block.source->locate(error.diagnostic()));
      return;
    }
  }
  for (const Descriptor& descriptor : program.descriptors) {
    if (!named.contains(descriptor.kernel)) {
      reports.refused(descriptor.place.diagnose(
          FindingKind::metadata,
          fmt::format("no .amdgpu_metadata describes '{}', so the runtime cannot launch it",
                      descriptor.kernel)));
    }
  }
}

}  // namespace warpsmith::amdgcn
