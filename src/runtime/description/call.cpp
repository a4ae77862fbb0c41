// Converts a caller's arguments to those that a plan and its kernel take.
#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "runtime/binding/compiled_signature.hpp"
#include "runtime/description/parts.hpp"
#include "runtime/description/row_folding.hpp"
#include "runtime/description/tuned_plans.hpp"
#include "warpsmith/runtime/arguments.hpp"
#include "warpsmith/runtime/prepared_call.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith {
namespace {

template <class Range, class Name>
std::vector<std::string> names_in(const Range& range, const Name& name) {
  std::vector<std::string> names(range.size());
  std::ranges::transform(range, names.begin(), name);
  return names;
}

const OptionDescription& option_named(const KernelDescription& kernel, std::string_view word) {
  const auto found = std::ranges::find(kernel.options, word, &OptionDescription::name);
  if (found == kernel.options.end()) {
    const std::vector names = names_in(kernel.options, &OptionDescription::name);
    refuse_call(kernel.name, fmt::format("it has no option '{}'{}", word,
                                         names.empty() ? "" : "; use " + one_of(names)));
  }
  return *found;
}

// The descriptions of a call's tensors or of its scalars. Every call makes these lists, so they lie
// on the stack.
template <class Description>
class Expected {
 public:
  void add(const KernelDescription& kernel, const std::vector<Description>& more) {
    if (size_ + more.size() > list_.size()) {
      refuse_call(kernel.name,
                  fmt::format("a call has at most {} tensors, and as many scalars", list_.size()));
    }
    for (const Description& description : more) {
      list_[size_++] = &description;
    }
  }

  void omit(const std::string& name) {
    const auto kept = std::ranges::remove(std::span(list_.data(), size_), name, &Description::name);
    size_ -= kept.size();
  }

  std::span<const Description* const> list() const { return {list_.data(), size_}; }

 private:
  std::array<const Description*, CompiledSignature::max_arguments> list_;
  std::size_t size_ = 0;
};

struct Expectation {
  Expectation(const KernelDescription& kernel, std::string_view options) {
    tensors.add(kernel, kernel.tensors);
    scalars.add(kernel, kernel.scalars);
    while (!options.empty()) {
      const std::string_view rest = cut(options, "+");
      const OptionDescription& option = option_named(kernel, options);
      tensors.add(kernel, option.tensors);
      scalars.add(kernel, option.scalars);
      for (const std::string& name : option.omits) {
        tensors.omit(name);
      }
      options = rest;
    }
  }

  Expected<TensorDescription> tensors;
  Expected<ScalarDescription> scalars;
};

using ScalarList = std::span<const ScalarDescription* const>;

void require_tensor_count(const KernelDescription& kernel, TensorList expected, std::size_t got) {
  if (got != expected.size() + (kernel.takes_workspace ? 1 : 0)) {
    std::vector names = names_in(expected, &TensorDescription::name);
    if (kernel.takes_workspace) {
      names.emplace_back("workspace");
    }
    refuse_call(kernel.name, fmt::format("it takes the {} {}, but got {}",
                                         count_of(names.size(), "tensor"), join(names, ", "), got));
  }
}

// Gives `call` all its scalars. Any that it lacks are added to `arguments`.
void complete_scalars(const KernelDescription& kernel, ScalarList expected, KernelCall& call,
                      KernelArguments& arguments) {
  if (call.scalars.size() > expected.size()) {
    refuse_call(kernel.name, fmt::format("it takes at most {}, but got {}",
                                         count_of(expected.size(), "scalar"), call.scalars.size()));
  }
  if (call.scalars.size() == expected.size()) {
    return;
  }
  for (const Number scalar : call.scalars) {
    arguments.add(scalar);
  }
  for (const ScalarDescription* scalar : expected.subspan(call.scalars.size())) {
    const std::optional<Number> value = default_of(*scalar, call.tensors);
    if (!value) {
      refuse_call(kernel.name, fmt::format("it got {}, but '{}' has no default",
                                           count_of(call.scalars.size(), "scalar"), scalar->name));
    }
    arguments.add(*value);
  }
  call.scalars = arguments.scalars();
}

Plan chosen_plan(const KernelDescription& kernel, const DeviceInfo& device,
                 const KernelCall& call) {
  if (!kernel.plan) {
    refuse_call(kernel.name, "its description has no plan");
  }
  if (call.tuning != nullptr && kernel.choices) {
    return TunedPlans::pick(kernel, device, call);
  }
  return kernel.plan(device, call);
}

// Adds the tensors that the call omits, with sizes derived from the tensors that it has.
void add_missing(const KernelDescription& kernel, TensorList expected, const KernelCall& call,
                 KernelArguments& arguments) {
  const std::span given = arguments.tensors();
  if (given.size() == expected.size()) {
    return;
  }
  if (given.empty()) {
    refuse_call(kernel.name,
                fmt::format("the size of its workspace depends on the tensor {}, which is missing",
                            expected[0]->name));
  }
  SymbolValues symbols = option_symbols(kernel, call);
  for (std::size_t i = 0; i < given.size(); ++i) {
    for (std::size_t d = 0; d < std::min(given[i].shape.size(), expected[i]->shape.size()); ++d) {
      if (const auto* named = expected[i]->shape[d].node().as<Symbol>()) {
        symbols.emplace(named->name, given[i].shape[d]);
      }
    }
  }
  const Type first = given[0].dtype;
  for (const TensorDescription* described : expected.subspan(given.size())) {
    arguments.add(shaped_tensor(kernel, *described, first, symbols));
  }
}

// Validates, plans and loads, and then calls `act` with the kernel, its tensors and its scalars.
template <class Act>
auto with_loaded(const KernelDescription& kernel, const Device& device, const KernelCall& call,
                 const Act& act) {
  const Expectation expected(kernel, call.options);
  const TensorList described = expected.tensors.list();
  require_tensor_count(kernel, described, call.tensors.size());
  KernelArguments arguments;
  std::span passed = call.tensors;
  if (needs_folding(described, passed)) {
    RowFolding folding(kernel, described, passed);
    folding.keep_uneven_rows_apart();
    folding.add_to(arguments);
    passed = arguments.tensors();
  }
  std::vector<Tensor> viewed;
  if (kernel.views) {
    viewed = kernel.views({passed, call.scalars, call.options});
    passed = viewed;
  }
  KernelCall whole = call;
  whole.tensors = passed.first(described.size());
  complete_scalars(kernel, expected.scalars.list(), whole, arguments);
  const Plan chosen = chosen_plan(kernel, device.info(), whole);
  // Some of a kernel's variants may do without its workspace.
  return act(device.load(chosen), chosen.workspace_bytes > 0 ? passed : whole.tensors,
             whole.scalars);
}

}  // namespace

void refuse_call(const std::string& kernel, const std::string& reason) {
  throw Error(FindingKind::argument, fmt::format("{}: {}", kernel, reason));
}

std::optional<Number> default_of(const ScalarDescription& scalar, std::span<const Tensor> tensors) {
  if (const auto* rule = std::get_if<Number (*)(std::span<const Tensor>)>(&scalar.default_value)) {
    return (*rule)(tensors);
  }
  const auto* fixed = std::get_if<Number>(&scalar.default_value);
  return fixed != nullptr ? std::optional(*fixed) : std::nullopt;
}

SymbolValues option_symbols(const KernelDescription& kernel, const KernelCall& call) {
  SymbolValues symbols;
  for (const OptionDescription& option : kernel.options) {
    symbols[option.name] = call.has(option.name) ? 1 : 0;
  }
  return symbols;
}

bool KernelCall::has(std::string_view option) const {
  for (std::string_view word = options; !word.empty();) {
    const std::string_view rest = cut(word, "+");
    if (word == option) {
      return true;
    }
    word = rest;
  }
  return false;
}

void KernelDescription::launch(const Stream& stream, const KernelCall& call) const {
  with_loaded(*this, stream.device(), call,
              [&](const Kernel& loaded, std::span<const Tensor> given,
                  std::span<const Number> numbers) { loaded.launch(stream, given, numbers); });
}

PreparedCall prepare(const KernelDescription& kernel, const Device& device,
                     const KernelCall& call) {
  return with_loaded(
      kernel, device, call,
      [](const Kernel& loaded, std::span<const Tensor> given, std::span<const Number> numbers) {
        return PreparedCall{loaded, {given.begin(), given.end()}, {numbers.begin(), numbers.end()}};
      });
}

std::size_t KernelDescription::workspace_bytes(const DeviceInfo& device,
                                               const KernelCall& call) const {
  if (!takes_workspace) {
    return 0;
  }
  const Expectation expected(*this, call.options);
  const TensorList described = expected.tensors.list();
  KernelArguments arguments;
  const std::size_t given = std::min(call.tensors.size(), described.size());
  RowFolding(*this, described, call.tensors.first(given)).add_to(arguments);
  add_missing(*this, described, call, arguments);
  KernelCall whole = call;
  whole.tensors = arguments.tensors();
  const std::vector<Tensor> viewed = views ? views(whole) : std::vector<Tensor>();
  if (views) {
    whole.tensors = viewed;
  }
  complete_scalars(*this, expected.scalars.list(), whole, arguments);
  return chosen_plan(*this, device, whole).workspace_bytes;
}

std::vector<const TensorDescription*> KernelDescription::tensors_with(
    std::string_view words) const {
  const Expectation expected(*this, words);
  return {expected.tensors.list().begin(), expected.tensors.list().end()};
}

std::vector<const ScalarDescription*> KernelDescription::scalars_with(
    std::string_view words) const {
  const Expectation expected(*this, words);
  return {expected.scalars.list().begin(), expected.scalars.list().end()};
}

}  // namespace warpsmith
