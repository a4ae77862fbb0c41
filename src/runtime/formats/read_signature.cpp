#include <algorithm>

#include "runtime/formats/json_field.hpp"
#include "runtime/formats/signature_json.hpp"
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

TensorSpec read_tensor(const Field& field) {
  field.allow_keys({"name", "direction", "dtype", "shape", "strides", "alignment", "may_be"});
  const std::optional<Type> dtype = element_type_named(field["dtype"].text());
  field["dtype"].require(dtype.has_value(), "a type, such as f32, bf16 or e4m3");
  return {field["name"].text(),
          static_cast<Direction>(
              field["direction"].choice({direction_names.begin(), direction_names.end()})),
          *dtype,
          read_each(field["shape"].elements(), read_expr),
          read_each(field.elements_of("strides"), read_expr),
          field.has("alignment") ? static_cast<int>(field["alignment"].integer(s32)) : 0,
          read_each(field.elements_of("may_be"), read_text)};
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

ParameterSource read_parameter(const Field& field) {
  if (field.has("pointer")) {
    field.allow_keys({"pointer"});
    return pass::Pointer{field["pointer"].text()};
  }
  if (field.has("scalar")) {
    field.allow_keys({"scalar"});
    return pass::Scalar{field["scalar"].text()};
  }
  if (field.has("value")) {
    field.allow_keys({"value", "type"});
    return pass::Value{field["type"].type(), read_expr(field["value"])};
  }
  if (!field.has("map")) {
    field.fail(R"(needs "pointer", "scalar", "value" or "map")");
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

}  // namespace

NamedSignature parse_signature(std::string_view json, const std::string& name) {
  NamedSignature named;
  read_json(json, name, FindingKind::signature, [&](const Field& root) {
    root.require_version(signature_format_version);
    root.allow_keys({"version", "kernel", "tensors", "scalars", "requirements", "parameters",
                     "grid", "block", "cluster", "shared_bytes", "dependent"});
    named.entry = root.has("kernel") ? root["kernel"].text() : "";
    named.signature = {read_each(root.elements_of("tensors"), read_tensor),
                       read_each(root.elements_of("scalars"), read_scalar),
                       read_each(root.elements_of("requirements"), read_requirement),
                       read_each(root.elements_of("parameters"), read_parameter)};
    read_geometry(root, named.signature);
  });
  return named;
}

}  // namespace warpsmith
