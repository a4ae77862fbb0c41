// A user's kernel, its lifetime, and as much of its signature as Python needs to allocate the
// outputs.
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>

#include "parts.hpp"
#include "registry.hpp"
#include "runtime/formats/signature_json.hpp"
#include "support/expr/expr_node.hpp"

namespace warpsmith::python {
namespace {

namespace nb = nanobind;

// A number, a symbol's name, or a tuple of an operator and its operands. Under torch.compile a size
// is no number, so Python has to do the arithmetic.
nb::object tree_of(const Expr& expr) {
  const ExprNode& node = expr.node();
  if (const auto* integer = node.as<std::int64_t>()) {
    return nb::int_(*integer);
  }
  if (const auto* named = node.as<Symbol>()) {
    return nb::cast(named->name);
  }
  const auto& operation = std::get<Operation>(node.value);
  const nb::object first = tree_of(operation.operands[0]);
  if (operation.op == Operator::negate) {
    return nb::make_tuple("-", 0, first);
  }
  if (operation.op == Operator::bit_not) {
    return nb::make_tuple("^", first, node.type == pred ? 1 : -1);
  }
  const nb::object second = tree_of(operation.operands[1]);
  return operation.op == Operator::select
             ? nb::make_tuple("select", first, second, tree_of(operation.operands[2]))
             : nb::make_tuple(spelling(operation.op), first, second);
}

nb::tuple describe(const TensorSpec& tensor) {
  nb::list shape;
  for (const Expr& size : tensor.shape) {
    shape.append(tree_of(size));
  }
  return nb::make_tuple(tensor.name, direction_names.at(static_cast<std::size_t>(tensor.direction)),
                        to_string(tensor.dtype), nb::tuple(shape));
}

nb::capsule owner_of(std::shared_ptr<UserKernel> kernel) {
  using Owner = std::shared_ptr<UserKernel>;
  return {new Owner(std::move(kernel)),
          [](void* owner) noexcept { delete static_cast<Owner*>(owner); }};
}

nb::dict load(const nb::bytes& source, const std::string& name,
              const std::optional<nb::bytes>& json, const std::string& json_name,
              const std::string& wanted) {
  const std::string bytes = string_of(source);
  Bundle bundle = Bundle::is_bundle(bytes) ? Bundle::parse(bytes, name.empty() ? "<bundle>" : name)
                                           : Bundle(bytes, name);
  if (json) {
    bundle.add_signature_json(string_of(*json), json_name);
  }
  const std::string& entry = bundle.signed_entry(wanted);
  const Signature& signature = bundle.signatures().at(entry);
  nb::list tensors;
  for (const TensorSpec& tensor : signature.tensors) {
    tensors.append(describe(tensor));
  }
  nb::list scalars;
  for (const ScalarSpec& scalar : signature.scalars) {
    scalars.append(scalar.name);
  }
  Registered registered = add_kernel(bundle, entry);
  nb::dict loaded;
  loaded["key"] = registered.key;
  loaded["owner"] = owner_of(std::move(registered.kernel));
  loaded["bundle"] = bytes_of(bundle.bytes());
  loaded["text"] = bytes_of(bundle.text());
  loaded["name"] = bundle.name();
  loaded["signature"] = to_json(signature, entry);
  loaded["tensors"] = tensors;
  loaded["scalars"] = scalars;
  return loaded;
}

}  // namespace

void add_signatures(nb::module_& module) {
  using namespace nb::literals;
  module.def("load", load, "source"_a, "name"_a, "signature"_a.none(), "signature_name"_a,
             "entry"_a);
  module.def("owner_of", [](std::string_view key) { return owner_of(find_kernel(key)); });
  module.def("has_variables", has_variables);
  module.def("keep_for_good", keep_for_good);
}

}  // namespace warpsmith::python
