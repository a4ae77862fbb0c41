// A user's kernel, its lifetime, and as much of its signature as Python needs to allocate the
// outputs.
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>

#include "parts.hpp"
#include "registry.hpp"
#include "shapes.hpp"

namespace warpsmith::python {
namespace {

namespace nb = nanobind;

nb::list describe_tensors(const Signature& signature) {
  nb::list tensors;
  for (const TensorSpec& tensor : signature.tensors) {
    tensors.append(nb::make_tuple(tensor.name, to_string(tensor.direction), to_string(tensor.dtype),
                                  shape_formulas(tensor.shape)));
  }
  return tensors;
}

nb::list describe_variants(const Bundle& bundle) {
  nb::list variants;
  for (const auto& [name, own, condition] : bundle.variants()) {
    variants.append(nb::make_tuple(text_of(name), describe_tensors(own.signature()),
                                   nb::object(shape_formulas({condition})[0])));
  }
  return variants;
}

nb::capsule owner_of(std::shared_ptr<UserKernel> kernel) {
  using Owner = std::shared_ptr<UserKernel>;
  return {new Owner(std::move(kernel)),
          [](void* owner) noexcept { delete static_cast<Owner*>(owner); }};
}

Bundle bundle_of(const nb::bytes& source, const std::string& name) {
  const std::string bytes = string_of(source);
  return Bundle::is_bundle(bytes) ? Bundle::parse(bytes, name.empty() ? "<bundle>" : name)
                                  : Bundle(bytes, name);
}

// The fields of `_core.Registered`.
nb::dict register_bundle(const Bundle& bundle, const std::string& entry) {
  nb::list modules;
  for (const Bundle& module : bundle.modules()) {
    modules.append(nb::make_tuple(bytes_of(module.text()), module.name()));
  }
  Registered registered = add_kernel(bundle, entry);
  nb::dict loaded;
  loaded["key"] = registered.key;
  loaded["owner"] = owner_of(std::move(registered.kernel));
  loaded["modules"] = modules;
  return loaded;
}

nb::dict load(const nb::bytes& source, const std::string& name,
              const std::optional<nb::bytes>& json, const std::string& json_name,
              const std::string& wanted) {
  Bundle bundle = bundle_of(source, name);
  if (json) {
    bundle.add_signature_json(string_of(*json), json_name);
  }
  const std::string& entry = bundle.signed_entry(wanted);
  const Signature& signature = bundle.signatures().at(entry);
  nb::list scalars;
  for (const ScalarSpec& scalar : signature.scalars) {
    scalars.append(scalar.name);
  }
  nb::dict loaded = register_bundle(bundle, entry);
  loaded["bundle"] = bytes_of(bundle.bytes());
  loaded["name"] = bundle.name();
  loaded["signature"] = to_json(signature, entry);
  loaded["tensors"] = describe_tensors(signature);
  loaded["variants"] = describe_variants(bundle);
  loaded["scalars"] = scalars;
  return loaded;
}

}  // namespace

void add_signatures(nb::module_& module) {
  using namespace nb::literals;
  module.def("load", load, "source"_a, "name"_a, "signature"_a.none(), "signature_name"_a,
             "entry"_a);
  module.def("register_module", [](const nb::bytes& source, const std::string& name) {
    return register_bundle(bundle_of(source, name), "");
  });
  module.def("owner_of", [](std::string_view key) { return owner_of(find_kernel(key)); });
  module.def("has_variables", has_variables);
  module.def("keep_for_good", keep_for_good);
}

}  // namespace warpsmith::python
