#include "warpsmith/runtime/bundle.hpp"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "amdgcn/analysis/includes.hpp"
#include "amdgcn/analysis/kernels.hpp"
#include "runtime/binding/sequence.hpp"
#include "runtime/cuda/ptxas.hpp"
#include "runtime/findings/sink.hpp"
#include "runtime/formats/signature_json.hpp"
#include "runtime/hip/code_object.hpp"
#include "runtime/modules/module_warnings.hpp"
#include "runtime/modules/validate_text.hpp"
#include "support/host/file_updates.hpp"
#include "support/host/memory_limits.hpp"
#include "support/host/stored_file.hpp"
#include "warpsmith/support/files.hpp"
#include "warpsmith/support/host_memory.hpp"
#include "warpsmith/support/language.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith {
namespace {

// Only a sequence needs version 2, so releases that know only version 1 read every other bundle.
constexpr SectionFormat module_format = {FindingKind::bundle, 1};
constexpr SectionFormat bundle_format = {FindingKind::bundle, 2, 1};
constexpr std::string_view signature_prefix = "signature.";

std::string launch_section(std::size_t index) {
  return fmt::format("launch.{}", index);
}

}  // namespace

Bundle::Bundle(std::string text, std::string name)
    : name_(name.empty() ? std::string(placeholder_name(language_of(text))) : std::move(name)),
      text_(std::move(text)),
      contents_(std::make_shared<const ModuleContents>(read_contents(text_, name_))) {
  if (contents_->needs_other_files) {
    std::vector<std::string> files;
    for (const auto& file : amdgcn::read_loadable_program(text_, name_).included) {
      files.push_back(file->module->name());
    }
    // Its lines are no longer those of the file, and a diagnostic must not seem to name them.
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
    launches_.emplace_back(std::move(launch.program));
  }
}

void Bundle::set_sequence(const Program& sequence) {
  sequence_ = std::make_shared<const CompiledSequence>(sequence);
  signatures_ = {{sequence.entry, sequence.signature}};
}

const ModuleContents& Bundle::contents() const {
  if (is_sequence()) {
    throw Error(Diagnostic{FindingKind::signature,
                           "it is a sequence of launches, which has its signature already", name_});
  }
  return *contents_;
}

std::span<const Bundle> Bundle::modules() const {
  return is_sequence() ? std::span(launches_) : std::span(this, 1);
}

bool Bundle::has_variables() const {
  return std::ranges::any_of(modules(),
                             [](const Bundle& module) { return module.contents_->has_variables; });
}

bool Bundle::takes_workspace() const {
  return is_sequence() && !sequence_->scratch().empty();
}

std::size_t Bundle::workspace_bytes(std::span<const Tensor> tensors,
                                    std::span<const Number> scalars) const {
  return is_sequence() ? sequence_->workspace_bytes(tensors, scalars) : 0;
}

bool Bundle::is_bundle(std::string_view bytes) {
  return bundle_format.matches(bytes);
}

Bundle Bundle::parse(std::string_view bytes, const std::string& name) {
  require_file_size(bytes.size(), name);
  Sections sections =
      within_memory("read it", name, [&] { return bundle_format.unpack(bytes, name); });
  return sections.contains("sequence") ? sequence_from(std::move(sections), name)
                                       : module_from(std::move(sections), name);
}

Bundle Bundle::sequence_from(Sections sections, const std::string& name) {
  NamedSignature named = parse_signature(sections["signature"], name);
  SequenceLayout layout = parse_sequence_layout(sections["sequence"], name);
  Program sequence = {"", named.entry, std::move(named.signature), {}, std::move(layout.scratch)};
  Bundle bundle;
  bundle.name_ = name;
  for (std::size_t i = 0; i < layout.launches.size(); ++i) {
    const std::string own_name = fmt::format("{} (launch {})", name, i + 1);
    const Bundle& launch = bundle.launches_.emplace_back(
        module_from(module_format.unpack(sections[launch_section(i)], own_name), own_name));
    const std::string& entry = launch.signed_entry("");
    sequence.launches.push_back({{"", entry, launch.signatures_.at(entry)}, layout.launches[i]});
  }
  bundle.target_ = bundle.launches_[0].target_;
  bundle.set_sequence(sequence);
  return bundle;
}

Bundle Bundle::module_from(Sections sections, const std::string& name) {
  Bundle bundle(sections["text"], name);
  if (bundle.text_ != sections["text"]) {
    Diagnostic warning = {FindingKind::bundle,
                          "it does not hold the files that its text includes, so they were read "
                          "from beside it; compile or write it again to store them",
                          name};
    warning.severity = Severity::warning;
    FindingSink().report(warning);
  }
  bundle.target_ = std::move(sections["target"]);
  bundle.machine_code_ = std::move(sections["machine_code"]);
  bundle.log_ = std::move(sections["log"]);
  for (const auto& [section, json] : sections) {
    if (section.starts_with(signature_prefix)) {
      bundle.add_signature_json(json, name);
    }
  }
  return bundle;
}

Bundle Bundle::read(const std::filesystem::path& path) {
  return parse(read_file(path), path.string());
}

void Bundle::add_signature(const std::string& entry, Signature signature) {
  const EntryPoint& entry_point = contents().entry_point(entry);
  CompiledSignature compiled(std::move(signature), entry_point);
  if (!signatures_.emplace(entry, std::move(compiled.declared)).second) {
    throw Error(FindingKind::signature, fmt::format("'{}' has a signature already", entry));
  }
}

void Bundle::add_signature_json(std::string_view json, const std::string& name) {
  NamedSignature named = parse_signature(json, name);
  const std::vector<EntryPoint>& entries = contents().entry_points;
  try {
    if (named.entry.empty() && entries.size() != 1) {
      throw Error(FindingKind::signature, fmt::format("it needs \"kernel\", because {} has {}",
                                                      name_, count_of(entries.size(), "kernel")));
    }
    add_signature(named.entry.empty() ? entries[0].name : named.entry, std::move(named.signature));
  } catch (const Error& error) {
    throw Error(Diagnostic{FindingKind::signature, error.diagnostic().message, name});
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

void Bundle::assemble(const std::string& target, bool line_info) {
  if (is_sequence()) {
    // A failure must not leave the launches assembled for different targets.
    std::vector<Bundle> assembled = launches_;
    for (Bundle& launch : assembled) {
      launch.assemble(target, line_info);
    }
    launches_ = std::move(assembled);
    target_ = target;
    return;
  }
  contents_->require_target(target, "the target");
  MachineCode code = contents_->gfx_target.empty()
                         ? run_ptxas(text_, name_, target, line_info)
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

std::string Bundle::digest() const {
  return checksum(name_ + bytes());
}

std::string Bundle::bytes() const {
  if (is_sequence()) {
    Sections sections = {{"signature", to_json(sequence_->signature(), sequence_->name())}};
    SequenceLayout layout = {sequence_->scratch(), {}};
    for (std::size_t i = 0; i < launches_.size(); ++i) {
      sections[launch_section(i)] = launches_[i].bytes();
      layout.launches.push_back(sequence_->tensors_of(i));
    }
    sections["sequence"] = to_json(layout);
    return bundle_format.pack(sections);
  }
  Sections sections = {{"text", text_}, {"target", target_}, {"machine_code", machine_code_}};
  if (!log_.empty()) {
    sections["log"] = log_;
  }
  for (const auto& [entry, signature] : signatures_) {
    sections[std::string(signature_prefix) + entry] = to_json(signature, entry);
  }
  return module_format.pack(sections);
}

void Bundle::write(const std::filesystem::path& path) const {
  const std::string packed = bytes();
  require_file_size(packed.size(), path.string());
  write_file(path, packed);
}

}  // namespace warpsmith
