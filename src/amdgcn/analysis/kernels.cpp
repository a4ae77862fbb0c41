#include "amdgcn/analysis/kernels.hpp"

#include <algorithm>
#include <utility>

#include "amdgcn/analysis/sections.hpp"
#include "amdgcn/analysis/yaml.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::amdgcn {
namespace {

std::uint32_t number_of(const Yaml* value) {
  return value == nullptr ? 0 : static_cast<std::uint32_t>(value->integer().value_or(0));
}

std::string text_of(const Yaml* value) {
  return value == nullptr ? "" : value->text;
}

constexpr std::array<std::pair<Type, std::string_view>, 12> argument_types = {{{u8, "uchar"},
                                                                               {u16, "ushort"},
                                                                               {u32, "uint"},
                                                                               {u64, "ulong"},
                                                                               {s8, "char"},
                                                                               {s16, "short"},
                                                                               {s32, "int"},
                                                                               {s64, "long"},
                                                                               {f16, "half"},
                                                                               {bf16, "__bf16"},
                                                                               {f32, "float"},
                                                                               {f64, "double"}}};

Type type_of(const Yaml& argument) {
  if (text_of(argument.find(".value_kind")) == "global_buffer") {
    return u64;
  }
  const std::string wanted = text_of(argument.find(".type_name"));
  for (const auto& [type, name] : argument_types) {
    if (name == wanted) {
      return type;
    }
  }
  return b8;
}

KernelMetadata read_kernel(const Yaml& map) {
  const std::string symbol = text_of(map.find(".symbol"));
  KernelMetadata kernel = {.name = text_of(map.find(".name")),
                           .label = symbol.substr(0, symbol.rfind(".kd")),
                           .argument_bytes = number_of(map.find(".kernarg_segment_size")),
                           .lds_bytes = number_of(map.find(".group_segment_fixed_size")),
                           .most_threads = number_of(map.find(".max_flat_workgroup_size")),
                           .vector_registers = number_of(map.find(".vgpr_count")),
                           .sgprs = number_of(map.find(".sgpr_count")),
                           .spilled_vgprs = number_of(map.find(".vgpr_spill_count")),
                           .spilled_sgprs = number_of(map.find(".sgpr_spill_count"))};
  if (const Yaml* agprs = map.find(".agpr_count")) {
    kernel.agprs = number_of(agprs);
  }
  if (const Yaml* arguments = map.find(".args")) {
    for (const Yaml& argument : arguments->children) {
      kernel.arguments.push_back({text_of(argument.find(".name")),
                                  text_of(argument.find(".value_kind")),
                                  number_of(argument.find(".offset")),
                                  number_of(argument.find(".size")), type_of(argument)});
    }
  }
  const Yaml* size = map.find(".reqd_workgroup_size");
  if (size != nullptr && size->children.size() == 3) {
    const Yaml* axes = size->children.data();
    kernel.required_size = {number_of(axes), number_of(axes + 1), number_of(axes + 2)};
  }
  return kernel;
}

}  // namespace

std::string_view argument_type_name(Type type) {
  const auto* found =
      std::ranges::find(argument_types, type, &std::pair<Type, std::string_view>::first);
  return found == argument_types.end() ? "" : found->second;
}

Program read_loadable_program(std::string text, std::string name) {
  Program program =
      read_program(parse(std::move(text), std::move(name)), {}, {throw_if_error, throw_if_error})
          .value();
  require_bounded_fills(program);
  return program;
}

std::vector<KernelMetadata> kernels_of(const Program& program) {
  std::vector<KernelMetadata> kernels;
  for (const Place& block : program.metadata) {
    const Yaml root = read_yaml(block.node);
    for (const Yaml& kernel : root.find("amdhsa.kernels")->children) {
      kernels.push_back(read_kernel(kernel));
    }
  }
  return kernels;
}

}  // namespace warpsmith::amdgcn
