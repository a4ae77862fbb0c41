#include "runtime/binding/variants.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <memory_resource>
#include <utility>

#include <fmt/core.h>

#include "runtime/binding/binding.hpp"
#include "runtime/binding/sequence.hpp"
#include "support/affixes.hpp"
#include "support/expr/parse_expr.hpp"
#include "warpsmith/runtime/formula.hpp"
#include "warpsmith/runtime/tuning.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith {
namespace {

[[noreturn]] void reject_variants(const std::string& kernel, const std::string& reason) {
  throw Error(FindingKind::signature,
              fmt::format("the variants of '{}' are wrong: {}", kernel, reason));
}

// "(input x, output y, scalar factor)": what all variants must have in common.
std::string arguments_of(const Signature& signature) {
  std::vector<std::string> arguments;
  arguments.reserve(signature.tensors.size() + signature.scalars.size());
  for (const TensorSpec& tensor : signature.tensors) {
    arguments.push_back(fmt::format("{} {}", to_string(tensor.direction), tensor.name));
  }
  for (const ScalarSpec& scalar : signature.scalars) {
    arguments.push_back("scalar " + scalar.name);
  }
  return "(" + join(arguments, ", ") + ")";
}

void require_alike(const std::string& kernel, std::span<const BundleVariant> variants) {
  if (!is_symbol_name(kernel)) {
    reject_variants(kernel, "the kernel must be named as in C");
  }
  if (variants.empty()) {
    reject_variants(kernel, "there must be at least one");
  }
  for (const auto& [name, bundle, condition] : variants) {
    if (name.empty() || std::ranges::count(variants, name, &BundleVariant::name) > 1) {
      reject_variants(kernel, fmt::format("each needs a name of its own, which '{}' is not", name));
    }
    if (!bundle.variants().empty()) {
      reject_variants(kernel, fmt::format("'{}' has variants itself", name));
    }
    if (bundle.signatures().size() != 1) {
      reject_variants(kernel, fmt::format("'{}' must have one signature, but has {}", name,
                                          bundle.signatures().size()));
    }
    const std::string first = arguments_of(variants[0].bundle.signature());
    if (const std::string own = arguments_of(bundle.signature()); own != first) {
      reject_variants(kernel, fmt::format("'{}' takes {}, but '{}' takes {}", name, own,
                                          variants[0].name, first));
    }
    if (std::ranges::includes(symbols_in(condition), symbols_in(resident_clusters()))) {
      reject_variants(kernel, fmt::format("the condition of '{}' uses resident_clusters(); make "
                                          "that a requirement of its signature",
                                          name));
    }
  }
}

CompiledSignature compile_condition(const BundleVariant& variant) {
  const Signature& own = variant.bundle.signature();
  return {{own.tensors, own.scalars, {{variant.condition, "it is this variant's condition"}}},
          variant.name};
}

// Returns "" if the load failed for some other reason. A driver does not say which it is.
std::string why_for_another_gpu(const Error& failure, const Bundle& bundle, const Device& device) {
  Diagnostic cause = failure.diagnostic();
  try {
    if (cause.kind == FindingKind::jit) {
      bundle.validate(device.info().target);
    }
  } catch (const Error& error) {
    cause = error.diagnostic();
  }
  return cause.kind == FindingKind::target ? cause.message : "";
}

void append_problem(std::pmr::string& text, std::span<const Tensor> tensors) {
  for (const Tensor& tensor : tensors) {
    text += text.empty() ? "" : ", ";
    text += to_string(tensor.dtype);
    text += ' ';
    for (std::size_t d = 0; d < tensor.shape.size(); ++d) {
      std::array<char, 20> digits;
      text += d == 0 ? "" : "x";
      text.append(digits.data(), std::to_chars(digits.begin(), digits.end(), tensor.shape[d]).ptr);
    }
  }
}

}  // namespace

std::string tuning_problem(std::span<const Tensor> tensors) {
  std::pmr::string text;
  append_problem(text, tensors);
  return std::string(text);
}

CompiledVariants::CompiledVariants(
    std::string kernel, std::span<const BundleVariant> variants,
    std::span<const std::shared_ptr<const CompiledSequence>> sequences)
    : kernel_(std::move(kernel)) {
  require_alike(kernel_, variants);
  for (std::size_t i = 0; i < variants.size(); ++i) {
    const bool has_scratch = variants[i].bundle.takes_workspace();
    list_.push_back(
        {variants[i].name, compile_condition(variants[i]), has_scratch ? sequences[i] : nullptr});
    takes_workspace_ = takes_workspace_ || has_scratch;
  }
  const auto count_sizes = [](const BundleVariant& variant) {
    return size_symbols(variant.bundle.signature()).size();
  };
  signature_ = std::ranges::max_element(variants, {}, count_sizes)->bundle.signature();
}

std::size_t CompiledVariants::workspace_bytes(std::span<const Tensor> tensors,
                                              std::span<const Number> scalars) const {
  std::size_t most = 0;
  for (const Variant& variant : list_) {
    if (variant.scratch && Binding::fits(variant.condition, without_workspace(tensors), scalars)) {
      most = std::max(most, variant.scratch->workspace_bytes(tensors, scalars));
    }
  }
  return most;
}

std::span<const Tensor> CompiledVariants::without_workspace(std::span<const Tensor> tensors) const {
  const std::size_t count = signature_.tensors.size();
  return takes_workspace_ && tensors.size() == count + 1 ? tensors.first(count) : tensors;
}

LoadedVariants::LoadedVariants(const Device& device, const Bundle& bundle)
    : compiled_(bundle.compiled_variants_),
      device_(device.info().id),
      device_name_(device.info().name) {
  Diagnostic none = {FindingKind::target, "none of its variants runs on this device",
                     bundle.name()};
  for (std::size_t i = 0; i < compiled_->list().size(); ++i) {
    Loaded& loaded = loaded_.emplace_back(Loaded{&compiled_->list()[i]});
    try {
      loaded.kernel.emplace(device, bundle.variants()[i].bundle);
    } catch (const Error& error) {
      loaded.why_not_loaded = why_for_another_gpu(error, bundle.variants()[i].bundle, device);
      if (loaded.why_not_loaded.empty()) {
        throw;
      }
      none.notes.push_back(fmt::format("{}: {}", loaded.variant->name, loaded.why_not_loaded));
    }
  }
  if (none.notes.size() == loaded_.size()) {
    throw Error(std::move(none));
  }
}

const LoadedVariants::Loaded* LoadedVariants::find(std::string_view name) const {
  const auto found =
      std::ranges::find_if(loaded_, [&](const Loaded& one) { return one.variant->name == name; });
  return found == loaded_.end() ? nullptr : &*found;
}

LoadedVariants LoadedVariants::only(std::string_view name) const {
  const Loaded* wanted = find(name);
  if (wanted == nullptr) {
    std::vector<std::string> names(loaded_.size());
    std::ranges::transform(loaded_, names.begin(),
                           [](const Loaded& one) { return one.variant->name; });
    throw Error(FindingKind::argument, fmt::format("{}: it has no variant '{}'; use {}",
                                                   compiled_->kernel(), name, one_of(names)));
  }
  LoadedVariants one = *this;
  one.loaded_ = {*wanted};
  return one;
}

std::vector<Kernel> LoadedVariants::kernels() const {
  std::vector<Kernel> all;
  for (const Loaded& loaded : loaded_) {
    if (loaded.kernel) {
      all.push_back(*loaded.kernel);
    }
  }
  return all;
}

std::span<const Tensor> LoadedVariants::tensors_of(const Loaded& loaded,
                                                   std::span<const Tensor> tensors) const {
  return loaded.variant->scratch ? tensors : compiled_->without_workspace(tensors);
}

// An exception costs more than a launch, so the tests that throw none come first.
bool LoadedVariants::accepts(const Loaded& loaded, std::span<const Tensor> tensors,
                             std::span<const Number> scalars) const {
  if (!loaded.kernel ||
      !Binding::fits(loaded.variant->condition, compiled_->without_workspace(tensors), scalars)) {
    return false;
  }
  try {
    if (!loaded.kernel->may_accept(tensors_of(loaded, tensors), scalars)) {
      return false;
    }
    loaded.kernel->check(tensors_of(loaded, tensors), scalars);
    return true;
  } catch (const Error&) {
    return false;
  }
}

std::string LoadedVariants::why_not(const Loaded& loaded, std::span<const Tensor> tensors,
                                    std::span<const Number> scalars) const {
  const std::string& name = loaded.variant->name;
  if (!loaded.kernel) {
    return fmt::format("{}: {}", name, loaded.why_not_loaded);
  }
  try {
    const Binding binding(loaded.variant->condition, compiled_->without_workspace(tensors), scalars,
                          device_, Formulas::undefined);
    loaded.kernel->check(tensors_of(loaded, tensors), scalars);
    return name;
  } catch (const Error& error) {
    std::string_view reason = error.diagnostic().message;
    if (!remove_prefix(reason, name + ": ")) {
      remove_prefix(reason, loaded.kernel->name() + ": ");
    }
    return fmt::format("{}: {}", name, reason);
  }
}

const LoadedVariants::Loaded& LoadedVariants::choose(std::span<const Tensor> tensors,
                                                     std::span<const Number> scalars,
                                                     const Tuning* tuning) const {
  if (tuning != nullptr) {
    std::array<std::byte, 1024> storage;  // Only a problem of dozens of tensors outgrows it.
    std::pmr::monotonic_buffer_resource memory(storage.data(), storage.size());
    std::pmr::string problem(&memory);
    append_problem(problem, compiled_->without_workspace(tensors));
    const std::string* name = tuning->find(device_name_, compiled_->kernel(), problem);
    const Loaded* tuned = name != nullptr ? find(*name) : nullptr;
    if (tuned != nullptr && accepts(*tuned, tensors, scalars)) {
      return *tuned;
    }
  }
  for (const Loaded& loaded : loaded_) {
    if (accepts(loaded, tensors, scalars)) {
      return loaded;
    }
  }
  Diagnostic none = {FindingKind::argument,
                     fmt::format("{}: no variant accepts these arguments", compiled_->kernel())};
  for (const Loaded& loaded : loaded_) {
    none.notes.push_back(why_not(loaded, tensors, scalars));
  }
  throw Error(std::move(none));
}

bool LoadedVariants::launch(const Stream& stream, std::span<const Tensor> tensors,
                            std::span<const Number> scalars, const Tuning* tuning) const {
  const Loaded& chosen = choose(tensors, scalars, tuning);
  return chosen.kernel.value().launch(stream, tensors_of(chosen, tensors), scalars);
}

void LoadedVariants::check(std::span<const Tensor> tensors, std::span<const Number> scalars) const {
  choose(tensors, scalars, nullptr);
}

std::vector<std::string> LoadedVariants::variants_for(std::span<const Tensor> tensors,
                                                      std::span<const Number> scalars,
                                                      const Tuning* tuning) const {
  const Loaded& chosen = choose(tensors, scalars, tuning);
  std::vector names = {chosen.variant->name};
  for (const Loaded& loaded : loaded_) {
    if (&loaded != &chosen && accepts(loaded, tensors, scalars)) {
      names.push_back(loaded.variant->name);
    }
  }
  return names;
}

}  // namespace warpsmith
