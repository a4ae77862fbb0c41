// Lifts a kernel's arguments, descriptor and metadata, writing only what the builder would not
// derive itself.
#include <algorithm>
#include <set>
#include <span>

#include <fmt/core.h>

#include "amdgcn/analysis/inputs.hpp"
#include "amdgcn/analysis/kernels.hpp"
#include "amdgcn/ir/lexer.hpp"
#include "amdgcn/lift/lifting.hpp"
#include "support/affixes.hpp"
#include "support/bits.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::amdgcn {
namespace {

std::int64_t value_in(const Descriptor& descriptor, std::string_view field) {
  const auto found = descriptor.fields.find(field);
  if (found != descriptor.fields.end() && !found->second.value) {
    cannot_lift(found->second.place, "a descriptor's field that has no value in this file");
  }
  return descriptor.value_of(field).value_or(usual_value(field));
}

std::string value_in(const Fields& fields, std::string_view key, const std::string& absent = "") {
  const auto found = std::ranges::find(fields, key, &Fields::value_type::first);
  return found == fields.end() ? absent : found->second;
}

void lift_descriptor(const Descriptor& descriptor, KernelState& built, CppWriter& out) {
  const Fields own = descriptor_fields(built);
  std::set<std::string> fields;
  std::ranges::for_each(own, [&](const auto& field) { fields.insert(field.first); });
  std::ranges::for_each(descriptor.fields, [&](const auto& field) { fields.insert(field.first); });
  for (const std::string& field : fields) {
    const std::string value = std::to_string(value_in(descriptor, field));
    const std::int64_t usual =
        field == "user_sgpr_count" ? implied_user_sgprs(descriptor) : usual_value(field);
    if (value != value_in(own, field, std::to_string(usual)) || field == "reserve_xnack_mask") {
      out.line(fmt::format("k.descriptor(\"{}\", {});", field, value));
      set_field(built.descriptor_overrides, field, value);
    }
  }
}

// Writes YAML on one line. A plain scalar is quoted if its punctuation is special in flow style.
std::string flow_text(const Yaml& value, const Place& place) {
  const std::string& spelling = value.spelling;
  if (!value.children.empty() || spelling == "[" || spelling == "{") {
    std::vector<std::string> parts;
    parts.reserve(value.children.size());
    for (const Yaml& child : value.children) {
      parts.push_back((child.key.empty() ? "" : child.key + ": ") + flow_text(child, place));
    }
    const bool is_map = value.children.empty() ? spelling == "{" : !value.children[0].key.empty();
    return is_map ? "{" + join(parts, ", ") + "}" : "[" + join(parts, ", ") + "]";
  }
  if (spelling.find_first_of("|>&*") == 0) {
    cannot_lift({place.source, value.line}, "YAML's block scalars and anchors");
  }
  const bool is_safe =
      spelling.find_first_of("'\"!") == 0 || spelling.find_first_of(",[]{}") == std::string::npos;
  if (spelling.empty() || !is_safe) {
    return string_literal(spelling);
  }
  return value.integer() ? std::to_string(*value.integer()) : spelling;
}

std::uint32_t number_in(const Yaml& map, std::string_view key) {
  return static_cast<std::uint32_t>(map.find(key)->integer().value());
}

KernelArgument read_argument(const Yaml& map, const Place& place, const KernelState& built) {
  KernelArgument argument = {"", number_in(map, ".offset"), number_in(map, ".size"),
                             map.find(".value_kind")->text, ""};
  if (!is_c_name(argument.value_kind)) {
    cannot_lift({place.source, map.line}, "an argument of this kind");
  }
  std::vector<std::string> more;
  for (const Yaml& field : map.children) {
    const bool is_free_name =
        field.key == ".name" && is_c_name(field.text) &&
        std::ranges::count(built.arguments, field.text, &KernelArgument::name) == 0;
    if (is_free_name) {
      argument.name = field.text;
    } else if (field.key != ".offset" && field.key != ".size" && field.key != ".value_kind") {
      more.push_back(field.key + ": " + flow_text(field, place));
    }
  }
  argument.more = join(more, ", ");
  return argument;
}

std::string argument_call(const KernelArgument& argument, const KernelState& built) {
  const std::string name = string_literal(argument.name);
  const bool is_next = argument.offset == next_argument_offset(built, argument.size);
  if (is_next && argument.size == 8 && argument.value_kind == "global_buffer" &&
      argument.more == ".address_space: global") {
    return fmt::format("pointer({})", name);
  }
  const bool is_by_value = argument.value_kind == "by_value";
  const Type type = bits_type(static_cast<int>(argument.size));
  if (is_next && is_by_value && argument.more.empty() &&
      std::cmp_equal(size_of(type), argument.size)) {
    return fmt::format("argument({}, {})", to_string(type), name);
  }
  return fmt::format("argument({{{}{}.size = {}{}{}}})",
                     argument.name.empty() ? "" : fmt::format(".name = {}, ", name),
                     is_next ? "" : fmt::format(".offset = {}, ", argument.offset), argument.size,
                     is_by_value ? "" : fmt::format(", .value_kind = \"{}\"", argument.value_kind),
                     argument.more.empty() ? "" : ", .more = " + string_literal(argument.more));
}

// Whether the builder would place all these hidden arguments correctly, given only their kinds.
bool are_usual_hidden(std::span<const Yaml> arguments, const KernelState& built) {
  return std::ranges::all_of(arguments, [&](const Yaml& map) {
    std::string_view kind = map.find(".value_kind")->text;
    const auto hidden = remove_prefix(kind, "hidden_") ? hidden_argument_named(kind) : std::nullopt;
    return hidden && map.children.size() == 3 && number_in(map, ".size") == hidden->size &&
           number_in(map, ".offset") == built.hidden_start() + hidden->offset;
  });
}

void lift_arguments(const Metadata& metadata, bool has_hidden_block, KernelState& built,
                    CppWriter& out) {
  const Yaml* list = metadata.value.find(".args");
  std::span<const Yaml> rest = list == nullptr ? std::span<const Yaml>() : list->children;
  for (; !rest.empty(); rest = rest.subspan(1)) {
    const KernelArgument argument = read_argument(rest[0], metadata.block, built);
    const bool is_hidden = has_hidden_block && are_usual_hidden(rest, built);
    std::string_view kind = argument.value_kind;
    remove_prefix(kind, "hidden_");
    out.line(fmt::format(
        "k.{};  // +{}",
        is_hidden ? fmt::format("hidden_argument(\"{}\")", kind) : argument_call(argument, built),
        argument.offset));
    (is_hidden ? built.hidden_arguments : built.arguments).push_back(argument);
  }
}

void lift_workgroup_size(const Yaml& metadata, KernelState& built, CppWriter& out) {
  const Yaml* axes = metadata.find(".reqd_workgroup_size");
  if (axes == nullptr || axes->children.size() != 3) {
    return;
  }
  const auto axis = [&](std::size_t index) {
    return static_cast<std::uint32_t>(
        std::min<std::int64_t>(axes->children[index].integer().value_or(0), 1025));
  };
  const Dim3 size = {axis(0), axis(1), axis(2)};
  if (size.volume() > 0 && size.volume() <= built.most_threads()) {
    out.line(fmt::format("k.workgroup_size({{{}, {}, {}}});", size.x, size.y, size.z));
    built.workgroup_size = size;
  }
}

// `scratch` is not used before gfx940, where it would add instructions.
void lift_memory(const Descriptor& descriptor, KernelState& built, CppWriter& out) {
  built.lds_bytes = static_cast<std::uint32_t>(value_in(descriptor, "group_segment_fixed_size"));
  if (built.lds_bytes > 0) {
    out.line(fmt::format("k.lds({});", built.lds_bytes));
  }
  const std::int64_t scratch = value_in(descriptor, "private_segment_fixed_size");
  if (!is_before_cdna3(built.gpu) && scratch > 0 &&
      std::cmp_less_equal(scratch, most_scratch_bytes)) {
    built.scratch_bytes = static_cast<std::uint32_t>(scratch);
    out.line(fmt::format("k.scratch({});", scratch));
  }
}

}  // namespace

void lift_metadata(const Metadata& map, const Fields& built, std::string_view skipped,
                   std::string_view method, CppWriter& out) {
  const auto write = [&](std::string_view key, std::string_view yaml) {
    out.line(fmt::format("{}({}, {});", method, string_literal(key), string_literal(yaml)));
  };
  for (const Yaml& field : map.value.children) {
    const std::string own = value_in(built, field.key);
    const bool is_same =
        field.key == skipped ||
        (!field.text.empty() && (own == field.text || own == "!str " + field.text));
    if (!is_same && own != flow_text(field, map.block)) {
      write(field.key, flow_text(field, map.block));
    }
  }
  for (const auto& [key, value] : built) {
    if (map.value.find(key) == nullptr) {
      write(key, "");
    }
  }
}

void lift_launch(const Descriptor& descriptor, const Metadata& metadata, int code_object_version,
                 KernelState& built, CppWriter& out) {
  lift_arguments(metadata, code_object_version >= 5, built, out);
  lift_workgroup_size(metadata.value, built, out);
  lift_memory(descriptor, built, out);
  out.line("k.release_inputs();");
  lift_descriptor(descriptor, built, out);
  const bool has_arguments = !built.arguments.empty() || !built.hidden_arguments.empty();
  lift_metadata(metadata, metadata_fields(built), has_arguments ? ".args" : "", "k.metadata", out);
}

}  // namespace warpsmith::amdgcn
