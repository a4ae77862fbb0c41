#include <algorithm>

#include "formats/json_field.hpp"
#include "formats/signature_json.hpp"
#include "support/expr/parse_expr.hpp"

namespace warpsmith {
namespace {

Expr read_expr(const Field& field) {
  if (!field.is_text()) {
    return static_cast<std::int64_t>(field.integer(s64));
  }
  try {
    return parse_expr(field.text());
  } catch (const Error& error) {
    field.fail("is no expression: " + error.diagnostic().message);
  }
}

std::string read_text(const Field& field) {
  return field.text();
}

std::uint32_t read_size(const Field& field) {
  return static_cast<std::uint32_t>(field.integer(u32));
}

template <class T>
std::vector<T> read_each(const std::vector<Field>& fields, T (*read)(const Field&)) {
  std::vector<T> values;
  values.reserve(fields.size());
  for (const Field& field : fields) {
    values.push_back(read(field));
  }
  return values;
}

Direction read_direction(const Field& field) {
  std::vector<std::string> names;
  for (const Direction direction : {Direction::input, Direction::output, Direction::inout}) {
    names.emplace_back(to_string(direction));
  }
  return static_cast<Direction>(field.choice(names));
}

TensorSpec read_tensor(const Field& field) {
  field.allow_keys(
      {"name", "direction", "dtype", "shape", "strides", "alignment", "may_be", "partly_written"});
  const std::optional<Type> dtype = element_type_named(field["dtype"].text());
  field["dtype"].require(dtype.has_value(), "a type, such as f32, bf16 or e4m3");
  return {field["name"].text(),
          read_direction(field["direction"]),
          *dtype,
          read_each(field["shape"].elements(), read_expr),
          read_each(field.elements_of("strides"), read_expr),
          field.has("alignment") ? static_cast<int>(field["alignment"].integer(s32)) : 0,
          read_each(field.elements_of("may_be"), read_text),
          field.has("partly_written") && field["partly_written"].boolean()};
}

ScalarSpec read_scalar(const Field& field) {
  field.allow_keys({"name", "type"});
  return {field["name"].text(), field["type"].type()};
}

Requirement read_requirement(const Field& field) {
  field.allow_keys({"condition", "reason", "unless"});
  return {read_expr(field["condition"]), field["reason"].text(),
          field.has("unless") ? read_expr(field["unless"]) : 0};
}

// A pointer, a scalar or a value, in an object that may also have the keys `allowed`.
template <class Source>
std::optional<Source> read_word(const Field& field, std::vector<std::string> allowed) {
  const auto is = [&](std::initializer_list<std::string> keys) {
    if (!field.has(*keys.begin())) {
      return false;
    }
    allowed.insert(allowed.begin(), keys);
    field.allow_keys(allowed);
    return true;
  };
  if (is({"pointer"})) {
    return pass::Pointer{field["pointer"].text()};
  }
  if (is({"scalar"})) {
    return pass::Scalar{field["scalar"].text()};
  }
  if (is({"value", "type"})) {
    return pass::Value{field["type"].type(), read_expr(field["value"])};
  }
  return std::nullopt;
}

pass::Field read_struct_field(const Field& field) {
  const auto source = read_word<decltype(pass::Field::source)>(field, {"offset"});
  if (!source) {
    field.fail(R"(needs "pointer", "scalar" or "value")");
  }
  return {read_size(field["offset"]), *source};
}

ParameterSource read_parameter(const Field& field) {
  if (const std::optional word = read_word<ParameterSource>(field, {})) {
    return *word;
  }
  if (field.has("struct")) {
    field.allow_keys({"struct", "size"});
    return pass::Fields{read_each(field["struct"].elements(), read_struct_field),
                        read_size(field["size"])};
  }
  if (!field.has("map")) {
    field.fail(R"(needs "pointer", "scalar", "value", "struct" or "map")");
  }
  field.allow_keys({"map", "box", "swizzle", "transposed"});
  return pass::Map{field["map"].text(), read_each(field["box"].elements(), read_size),
                   field.has("swizzle") ? field["swizzle"].swizzle() : Swizzle::none,
                   field.has("transposed") && field["transposed"].boolean()};
}

void read_geometry(const Field& root, Signature& signature) {
  const std::vector<Expr> grid = read_each(root["grid"].elements(), read_expr);
  if (grid.empty() || grid.size() > signature.grid.size()) {
    root["grid"].fail("must have one to three sizes");
  }
  std::ranges::copy(grid, signature.grid.begin());
  signature.block = root["block"].dim3();
  signature.cluster = root.has("cluster") ? root["cluster"].dim3() : Dim3();
  signature.shared_bytes = root.has("shared_bytes") ? read_size(root["shared_bytes"]) : 0;
  signature.dependent = root.has("dependent") && root["dependent"].boolean();
}

// The first release stored these outputs of the library's kernels without the mark.
void mark_partly_written(NamedSignature& named) {
  for (TensorSpec& tensor : named.signature.tensors) {
    tensor.is_partly_written |= tensor.direction == Direction::output &&
                                (tensor.name == "workspace" || named.entry == "grouped_gemm");
  }
}

}  // namespace

NamedSignature parse_signature(std::string_view json, const std::string& name) {
  NamedSignature named;
  read_json(json, name, FindingKind::signature, [&](const Field& root) {
    root.require_version(newest_signature_version);
    root.allow_keys({"version", "kernel", "tensors", "scalars", "requirements", "parameters",
                     "grid", "block", "cluster", "shared_bytes", "dependent"});
    named.entry = root.has("kernel") ? root["kernel"].text() : "";
    named.signature = {read_each(root.elements_of("tensors"), read_tensor),
                       read_each(root.elements_of("scalars"), read_scalar),
                       read_each(root.elements_of("requirements"), read_requirement),
                       read_each(root.elements_of("parameters"), read_parameter)};
    read_geometry(root, named.signature);
    mark_partly_written(named);
  });
  return named;
}

SequenceLayout parse_sequence_layout(std::string_view json, const std::string& name) {
  SequenceLayout layout;
  read_json(json, name, FindingKind::bundle, [&](const Field& root) {
    root.allow_keys({"scratch", "launches"});
    layout.scratch = read_each(root.elements_of("scratch"), read_tensor);
    for (const Field& launch : root["launches"].elements()) {
      layout.launches.push_back(read_each(launch.elements(), read_text));
    }
    root["launches"].require(!layout.launches.empty(), "a list of one or more launches");
  });
  return layout;
}

VariantList parse_variant_list(std::string_view json, const std::string& name) {
  VariantList list;
  read_json(json, name, FindingKind::bundle, [&](const Field& root) {
    root.allow_keys({"kernel", "variants"});
    list.kernel = root["kernel"].text();
    for (const Field& entry : root["variants"].elements()) {
      entry.allow_keys({"name", "condition"});
      list.entries.push_back({entry["name"].text(), read_expr(entry["condition"])});
    }
  });
  return list;
}

}  // namespace warpsmith
