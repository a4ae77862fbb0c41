// The stored form of a signature. docs/embedding.md has the format.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "warpsmith/support/signature.hpp"

namespace warpsmith {

/// Version 2 adds struct parameters. A signature that has none is written as version 1.
inline constexpr int newest_signature_version = 2;

struct NamedSignature {
  std::string entry;  ///< Empty if the file names no kernel.
  Signature signature;
};

/// Checks only the syntax. `CompiledSignature` checks the meaning.
NamedSignature parse_signature(std::string_view json, const std::string& name);

/// What a sequence has beside its signature and its kernels.
struct SequenceLayout {
  std::vector<TensorSpec> scratch;
  std::vector<std::vector<std::string>> launches;  ///< The names of each launch's tensors.
};

std::string to_json(const SequenceLayout& layout);
SequenceLayout parse_sequence_layout(std::string_view json, const std::string& name);

/// What a bundle of variants has beside their own bundles.
struct VariantList {
  struct Entry {
    std::string name;
    Expr condition;
  };

  std::string kernel;
  std::vector<Entry> entries;
};

std::string to_json(const VariantList& list);
VariantList parse_variant_list(std::string_view json, const std::string& name);

}  // namespace warpsmith
