#include <algorithm>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "formats/json_field.hpp"
#include "formats/signature_json.hpp"
#include "runtime/binding/formulas.hpp"
#include "support/expr/parse_expr.hpp"
#include "warpsmith/runtime/bundle.hpp"

namespace warpsmith {
namespace {

using OrderedJson = nlohmann::ordered_json;

OrderedJson json_of(const Expr& expr) {
  for (const std::string& name : symbols_in(expr)) {
    if (!is_symbol_name(name)) {
      throw Error(FindingKind::signature,
                  fmt::format("the symbol '{}' cannot be stored: name it as in C", name));
    }
  }
  const auto* integer = expr.node().as<std::int64_t>();
  return integer != nullptr ? OrderedJson(*integer) : OrderedJson(stored_text(expr));
}

OrderedJson json_of(Dim3 size) {
  return {size.x, size.y, size.z};
}

OrderedJson json_of(const ScalarSpec& scalar) {
  return {{"name", scalar.name}, {"type", to_string(scalar.type)}};
}

OrderedJson json_of(const Requirement& requirement) {
  return {{"condition", json_of(requirement.condition)},
          {"reason", requirement.reason},
          {"unless", json_of(requirement.unless)}};
}

OrderedJson json_of(const pass::Pointer& pointer) {
  return {{"pointer", pointer.tensor}};
}

OrderedJson json_of(const pass::Scalar& scalar) {
  return {{"scalar", scalar.scalar}};
}

OrderedJson json_of(const pass::Value& value) {
  return {{"value", json_of(value.value)}, {"type", to_string(value.type)}};
}

OrderedJson json_of(const pass::Map& map) {
  return {{"map", map.tensor},
          {"box", map.box},
          {"swizzle", json_name(map.swizzle)},
          {"transposed", map.is_transposed}};
}

OrderedJson json_of(const pass::Fields& fields) {
  OrderedJson list = OrderedJson::array();
  for (const auto& [offset, source] : fields.fields) {
    list.push_back(std::visit([](const auto& one) { return json_of(one); }, source));
    list.back()["offset"] = offset;
  }
  return {{"struct", list}, {"size", fields.size}};
}

OrderedJson json_of(const ParameterSource& source) {
  return std::visit([](const auto& one) { return json_of(one); }, source);
}

OrderedJson json_of(const TensorSpec& tensor);

template <class Range>
OrderedJson list_of(const Range& values) {
  OrderedJson list = OrderedJson::array();
  for (const auto& value : values) {
    list.push_back(json_of(value));
  }
  return list;
}

OrderedJson json_of(const TensorSpec& tensor) {
  OrderedJson json = {{"name", tensor.name},
                      {"direction", to_string(tensor.direction)},
                      {"dtype", to_string(tensor.dtype)},
                      {"shape", list_of(tensor.shape)},
                      {"strides", list_of(tensor.strides)},
                      {"alignment", tensor.alignment},
                      {"may_be", tensor.may_be}};
  if (tensor.is_partly_written) {
    json["partly_written"] = true;
  }
  return json;
}

int least_version(const Signature& signature) {
  const auto is_struct = [](const ParameterSource& source) {
    return std::holds_alternative<pass::Fields>(source);
  };
  return std::ranges::any_of(signature.parameters, is_struct) ? 2 : 1;
}

std::string dumped(const OrderedJson& json) {
  return json.dump(1, ' ', false, OrderedJson::error_handler_t::replace) + "\n";
}

}  // namespace

std::string to_json(const SequenceLayout& layout) {
  return dumped({{"scratch", list_of(layout.scratch)}, {"launches", layout.launches}});
}

std::string to_json(const VariantList& list) {
  OrderedJson entries = OrderedJson::array();
  for (const VariantList::Entry& entry : list.entries) {
    entries.push_back({{"name", entry.name}, {"condition", json_of(entry.condition)}});
  }
  return dumped({{"kernel", list.kernel}, {"variants", entries}});
}

std::string to_json(const Signature& signature, const std::string& entry) {
  const OrderedJson json = {{"version", least_version(signature)},
                            {"kernel", entry},
                            {"tensors", list_of(signature.tensors)},
                            {"scalars", list_of(signature.scalars)},
                            {"requirements", list_of(signature.requirements)},
                            {"parameters", list_of(signature.parameters)},
                            {"grid", list_of(signature.grid)},
                            {"block", json_of(signature.block)},
                            {"cluster", json_of(signature.cluster)},
                            {"shared_bytes", signature.shared_bytes},
                            {"dependent", signature.dependent}};
  return dumped(json);
}

}  // namespace warpsmith
