// The stored form of a bundle. docs/embedding.md gives the format.
#include <utility>

#include <fmt/core.h>

#include "formats/signature_json.hpp"
#include "runtime/binding/sequence.hpp"
#include "runtime/findings/sink.hpp"
#include "runtime/modules/entry_point.hpp"
#include "support/host/file_updates.hpp"
#include "support/host/memory_limits.hpp"
#include "support/host/stored_file.hpp"
#include "warpsmith/runtime/bundle.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith {
namespace {

// A bundle is written in the lowest version that holds it, so that older releases read what they
// can.
constexpr SectionFormat module_format = {FindingKind::bundle, 1};
constexpr SectionFormat sequence_format = {FindingKind::bundle, 2, 1};
constexpr SectionFormat bundle_format = {FindingKind::bundle, 3, 1};
constexpr std::string_view signature_prefix = "signature.";

std::string launch_section(std::size_t index) {
  return fmt::format("launch.{}", index);
}

std::string variant_section(std::size_t index) {
  return fmt::format("variant.{}", index);
}

}  // namespace

bool Bundle::is_bundle(std::string_view bytes) {
  return bundle_format.matches(bytes);
}

Bundle Bundle::parse(std::string_view bytes, const std::string& name) {
  require_file_size(bytes.size(), name);
  Sections sections =
      within_memory("read it", name, [&] { return bundle_format.unpack(bytes, name); });
  if (sections.contains("variants")) {
    return variants_from(std::move(sections), name);
  }
  return sections.contains("sequence") ? sequence_from(std::move(sections), name)
                                       : module_from(std::move(sections), name);
}

Bundle Bundle::variants_from(Sections sections, const std::string& name) {
  const VariantList list = parse_variant_list(sections["variants"], name);
  std::vector<BundleVariant> variants;
  for (const VariantList::Entry& entry : list.entries) {
    const std::string own_name = fmt::format("{} (variant {})", name, entry.name);
    Sections own = sequence_format.unpack(sections[variant_section(variants.size())], own_name);
    variants.push_back({entry.name,
                        own.contains("sequence") ? sequence_from(std::move(own), own_name)
                                                 : module_from(std::move(own), own_name),
                        entry.condition});
  }
  return of_variants(list.kernel, std::move(variants), name);
}

Bundle Bundle::sequence_from(Sections sections, const std::string& name) {
  NamedSignature named = parse_signature(sections["signature"], name);
  SequenceLayout layout = parse_sequence_layout(sections["sequence"], name);
  Program sequence = {"", named.entry, std::move(named.signature), {}, std::move(layout.scratch)};
  Bundle bundle;
  bundle.name_ = name;
  for (std::size_t i = 0; i < layout.launches.size(); ++i) {
    const std::string own_name = fmt::format("{} (launch {})", name, i + 1);
    const Bundle& launch = bundle.modules_.emplace_back(
        module_from(module_format.unpack(sections[launch_section(i)], own_name), own_name));
    const std::string& entry = launch.signed_entry("");
    sequence.launches.push_back({{"", entry, launch.signatures_.at(entry)}, layout.launches[i]});
  }
  bundle.target_ = bundle.modules_[0].target_;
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

std::string Bundle::digest() const {
  return checksum(name_ + bytes());
}

std::string Bundle::bytes() const {
  if (!variants_.empty()) {
    Sections sections;
    VariantList list = {signed_entry(""), {}};
    for (const BundleVariant& variant : variants_) {
      sections[variant_section(list.entries.size())] = variant.bundle.bytes();
      list.entries.push_back({variant.name, variant.condition});
    }
    sections["variants"] = to_json(list);
    return bundle_format.pack(sections);
  }
  if (is_sequence()) {
    Sections sections = {{"signature", to_json(sequence_->signature(), sequence_->name())}};
    SequenceLayout layout = {sequence_->scratch(), {}};
    for (std::size_t i = 0; i < modules_.size(); ++i) {
      sections[launch_section(i)] = modules_[i].bytes();
      layout.launches.push_back(sequence_->tensors_of(i));
    }
    sections["sequence"] = to_json(layout);
    return sequence_format.pack(sections);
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
