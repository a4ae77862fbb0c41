#include "warpsmith/runtime/bundle.hpp"

#include <utility>

#include <fmt/core.h>

#include "amdgcn/analysis/includes.hpp"
#include "runtime/binding/compiled_signature.hpp"
#include "runtime/cuda/ptxas.hpp"
#include "runtime/formats/signature_json.hpp"
#include "runtime/hip/code_object.hpp"
#include "runtime/modules/module_warnings.hpp"
#include "runtime/warnings.hpp"
#include "support/host/stored_file.hpp"
#include "warpsmith/support/files.hpp"
#include "warpsmith/support/host_memory.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith {
namespace {

constexpr SectionFormat bundle_format = {FindingKind::bundle, 1};
constexpr std::string_view signature_prefix = "signature.";

}  // namespace

Bundle::Bundle(std::string text, std::string name)
    : name_(name.empty() ? default_name(text) : std::move(name)),
      text_(std::move(text)),
      contents_(std::make_shared<const ModuleContents>(read_contents(text_, name_))) {
  if (contents_->needs_other_files) {
    // Its lines are no longer those of the file, and a diagnostic must not seem to name them.
    *this = Bundle(amdgcn::inline_includes(text_, name_), name_ + " (with its includes)");
  }
}

Bundle::Bundle(Program program) : Bundle(program.text, program.entry + extension_of(program.text)) {
  add_signature(program.entry, std::move(program.signature));
}

bool Bundle::is_bundle(std::string_view bytes) {
  return bundle_format.matches(bytes);
}

Bundle Bundle::parse(std::string_view bytes, const std::string& name) {
  require_file_size(bytes.size(), name);
  SectionFormat::Sections sections =
      within_memory("read it", name, [&] { return bundle_format.unpack(bytes, name); });
  Bundle bundle(sections["text"], name);
  if (bundle.text_ != sections["text"]) {
    Diagnostic warning = {FindingKind::bundle,
                          "it does not hold the files that its text includes, so they were read "
                          "from beside it; compile or write it again to store them",
                          name};
    warning.severity = Severity::warning;
    warn_process(warning);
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
  const EntryPoint& entry_point = contents_->entry_point(entry);
  CompiledSignature compiled(std::move(signature), entry_point);
  if (!signatures_.emplace(entry, std::move(compiled.declared)).second) {
    throw Error(FindingKind::signature, fmt::format("'{}' has a signature already", entry));
  }
}

void Bundle::add_signature_json(std::string_view json, const std::string& name) {
  NamedSignature named = parse_signature(json, name);
  const std::vector<EntryPoint>& entries = contents_->entry_points;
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
  contents_->require_target(target, "the target");
  MachineCode code = contents_->gfx_target.empty()
                         ? run_ptxas(text_, name_, target, line_info)
                         : MachineCode{make_code_object(text_, name_, target, line_info)};
  const std::optional<Diagnostic> loss = loss_of_speed(code.log, name_);
  target_ = target;
  machine_code_ = std::move(code.image);
  log_ = loss ? std::move(code.log) : "";
  if (loss) {
    warn_process(*loss);
  }
}

std::string Bundle::bytes() const {
  SectionFormat::Sections sections = {
      {"text", text_}, {"target", target_}, {"machine_code", machine_code_}};
  if (!log_.empty()) {
    sections["log"] = log_;
  }
  for (const auto& [entry, signature] : signatures_) {
    sections[std::string(signature_prefix) + entry] = to_json(signature, entry);
  }
  return bundle_format.pack(sections);
}

void Bundle::write(const std::filesystem::path& path) const {
  const std::string packed = bytes();
  require_file_size(packed.size(), path.string());
  write_file(path, packed);
}

}  // namespace warpsmith
