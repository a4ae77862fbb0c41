#include "warpsmith/runtime/bundle.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

#include <fmt/core.h>

#include "amdgcn/analysis/includes.hpp"
#include "amdgcn/analysis/kernels.hpp"
#include "runtime/binding/sequence.hpp"
#include "runtime/binding/variants.hpp"
#include "runtime/cuda/ptxas.hpp"
#include "runtime/findings/sink.hpp"
#include "runtime/hip/code_object.hpp"
#include "runtime/modules/module_warnings.hpp"
#include "runtime/modules/validate_text.hpp"
#include "warpsmith/support/language.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith {

Bundle::Bundle(std::string text, std::string name)
    : name_(name.empty() ? std::string(placeholder_name(language_of(text))) : std::move(name)),
      text_(std::move(text)),
      contents_(std::make_shared<const ModuleContents>(read_contents(text_, name_))) {
  if (contents_->needs_other_files) {
    std::vector<std::string> files;
    for (const auto& file : amdgcn::read_loadable_program(text_, name_).included) {
      files.push_back(file->module->name());
    }
    // Line numbers no longer match the file's, so diagnostics must use a different name.
    *this = Bundle(amdgcn::inline_includes(text_, name_), name_ + " (with its includes)");
    included_files_ = std::move(files);
  }
}

Bundle::Bundle(Program program) {
  if (program.launches.empty()) {
    *this = Bundle(program.text, file_name_of(program));
    add_signature(program.entry, std::move(program.signature));
    return;
  }
  name_ = program.entry;
  set_sequence(program);
  for (ProgramLaunch& launch : program.launches) {
    modules_.emplace_back(std::move(launch.program));
  }
}

void Bundle::set_sequence(const Program& sequence) {
  sequence_ = std::make_shared<const CompiledSequence>(sequence);
  signatures_ = {{sequence.entry, sequence.signature}};
}

Bundle Bundle::of_variants(const std::string& kernel, std::vector<BundleVariant> variants,
                           const std::string& name) {
  Bundle bundle;
  bundle.name_ = name.empty() ? kernel : name;
  bundle.set_variants(kernel, std::move(variants));
  return bundle;
}

void Bundle::set_variants(const std::string& kernel, std::vector<BundleVariant> variants) {
  std::vector<std::shared_ptr<const CompiledSequence>> sequences(variants.size());
  std::ranges::transform(variants, sequences.begin(),
                         [](const BundleVariant& variant) { return variant.bundle.sequence_; });
  compiled_variants_ = std::make_shared<const CompiledVariants>(kernel, variants, sequences);
  signatures_ = {{kernel, compiled_variants_->signature()}};
  variants_ = std::move(variants);
  target_ = variants_[0].bundle.target_;
  modules_.clear();
  for (const BundleVariant& variant : variants_) {
    std::ranges::copy(variant.bundle.modules(), std::back_inserter(modules_));
    if (variant.bundle.target_ != target_) {
      target_.clear();
    }
  }
}

const ModuleContents& Bundle::contents() const {
  if (!contents_) {
    throw Error(Diagnostic{FindingKind::signature,
                           is_sequence()
                               ? "it is a sequence of launches, which has its signature already"
                               : "it is a bundle of variants, which have their signatures already",
                           name_});
  }
  return *contents_;
}

std::span<const BundleVariant> Bundle::variants() const {
  return variants_;
}

std::span<const Bundle> Bundle::modules() const {
  return contents_ ? std::span(this, 1) : std::span(modules_);
}

bool Bundle::has_variables() const {
  return std::ranges::any_of(modules(),
                             [](const Bundle& module) { return module.contents_->has_variables; });
}

bool Bundle::takes_workspace() const {
  if (compiled_variants_) {
    return compiled_variants_->takes_workspace();
  }
  return is_sequence() && !sequence_->scratch().empty();
}

std::size_t Bundle::workspace_bytes(std::span<const Tensor> tensors,
                                    std::span<const Number> scalars) const {
  if (compiled_variants_) {
    return compiled_variants_->workspace_bytes(tensors, scalars);
  }
  return is_sequence() ? sequence_->workspace_bytes(tensors, scalars) : 0;
}

void Bundle::add_signature(const std::string& entry, Signature signature) {
  const EntryPoint& entry_point = contents().entry_point(entry);
  CompiledSignature compiled(std::move(signature), entry_point);
  if (!signatures_.emplace(entry, std::move(compiled.declared)).second) {
    throw Error(FindingKind::signature, fmt::format("'{}' has a signature already", entry));
  }
}

const std::string& Bundle::signed_entry(const std::string& entry) const {
  const auto found =
      entry.empty() && signatures_.size() == 1 ? signatures_.begin() : signatures_.find(entry);
  if (found != signatures_.end()) {
    return found->first;
  }
  std::vector<std::string> names;
  names.reserve(signatures_.size());
  for (const auto& [name, signature] : signatures_) {
    names.push_back(name);
  }
  const std::string problem =
      entry.empty() ? "name one kernel" : fmt::format("'{}' has no signature here", entry);
  throw Error(Diagnostic{FindingKind::signature,
                         names.empty() ? "none of its kernels has a signature, and a call needs one"
                                       : fmt::format("{}; use {}", problem, one_of(names)),
                         name_});
}

const Signature& Bundle::signature(const std::string& entry) const {
  return signatures_.at(signed_entry(entry));
}

void Bundle::assemble(const std::string& target, bool line_info) {
  if (compiled_variants_) {
    std::vector<BundleVariant> assembled = variants_;
    for (BundleVariant& variant : assembled) {
      variant.bundle.assemble(target, line_info);
    }
    const std::string kernel = compiled_variants_->kernel();
    set_variants(kernel, std::move(assembled));
    return;
  }
  if (is_sequence()) {
    // A failure must not leave the launches assembled for different targets.
    std::vector<Bundle> assembled = modules_;
    for (Bundle& launch : assembled) {
      launch.assemble(target, line_info);
    }
    modules_ = std::move(assembled);
    target_ = target;
    return;
  }
  contents_->require_target(target, "the target");
  MachineCode code = contents_->gfx_target.empty()
                         ? run_ptxas(text_, name_, target, {line_info})
                         : MachineCode{make_code_object(text_, name_, target, line_info)};
  const std::optional<Diagnostic> loss = loss_of_speed(code.log, name_);
  target_ = target;
  machine_code_ = std::move(code.image);
  log_ = loss ? std::move(code.log) : "";
  if (loss) {
    FindingSink().report(*loss);
  }
}

void Bundle::validate(const std::string& target) const {
  for (const Bundle& module : modules()) {
    validate_text(module.text_, *module.contents_, target);
  }
}

}  // namespace warpsmith
