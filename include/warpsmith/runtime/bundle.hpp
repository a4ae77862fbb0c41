// A module made ahead of time, as `warpsmith compile` writes it.
//
//   Bundle bundle(plan.build());
//   bundle.assemble("sm_90a");                        // needs ptxas, and no GPU
//   bundle.write("gemm.wsb");
//   Kernel gemm(device, Bundle::read("gemm.wsb"));    // needs a driver, and no compiler
#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "warpsmith/runtime/kernel.hpp"

namespace warpsmith {

class CompiledSequence;
class CompiledVariants;
struct BundleVariant;

/// A module's text, signatures for some or all of its kernels, and optionally its machine code. The
/// bundle of a sequence has one signature, and holds a module's bundle for each launch. A bundle of
/// variants also has one signature, and holds a bundle of either kind for each variant.
class Bundle {
 public:
  /// Throws if the text does not parse. `name` is for diagnostics, and an `.include` is looked for
  /// beside it. The included files become part of the text.
  explicit Bundle(std::string text, std::string name = "");
  explicit Bundle(Program program);
  /// Joins variants of a kernel, in the order in which a launch tries them. Their tensors
  /// and scalars must have the same names, order and directions. The bundle's own signature is that
  /// of the first variant with the most size symbols. `name` is for diagnostics.
  static Bundle of_variants(const std::string& kernel, std::vector<BundleVariant> variants,
                            const std::string& name = "");

  /// Whether the bytes start with a bundle's header.
  static bool is_bundle(std::string_view bytes);
  /// Each throws, with the reason, if the bundle is damaged or has a newer format.
  static Bundle parse(std::string_view bytes, const std::string& name = "<bundle>");
  static Bundle read(const std::filesystem::path& path);

  /// Each throws unless the signature describes a kernel of the module that has no signature yet.
  void add_signature(const std::string& entry, Signature signature);
  void add_signature_json(std::string_view json, const std::string& name = "<signature>");

  /// Returns `entry`, or if that is empty, the name of the only kernel with a signature. Throws if
  /// there is no such kernel with a signature.
  const std::string& signed_entry(const std::string& entry) const;
  /// The signature of that kernel.
  const Signature& signature(const std::string& entry = "") const;

  /// Runs `ptxas`, or for a gfx target, comgr or LLVM. Throws `Unavailable` if there is none. A
  /// spill or another loss of speed is a warning, here and wherever the machine code is loaded.
  void assemble(const std::string& target, bool line_info = false);

  /// Checks a bundle that is not assembled. Throws if the assembler would reject its text for this
  /// target.
  void validate(const std::string& target) const;

  std::string bytes() const;
  /// A hash of the bundle's name and bytes, as 16 hexadecimal digits.
  std::string digest() const;
  /// Replaces the file atomically, so that a failure leaves the old file intact. The file's mode
  /// and any symbolic link to it are preserved.
  void write(const std::filesystem::path& path) const;

  const std::string& name() const { return name_; }
  const std::map<std::string, Signature>& signatures() const { return signatures_; }
  /// Empty until it is assembled, and if its variants are assembled for different targets.
  const std::string& target() const { return target_; }
  /// Whether the module has variables in global memory, so that each load has its own state.
  bool has_variables() const;
  /// The files that the text included when the bundle was made.
  const std::vector<std::string>& included_files() const { return included_files_; }

  bool is_sequence() const { return sequence_ != nullptr; }
  /// Empty unless it is a bundle of variants.
  std::span<const BundleVariant> variants() const;
  /// The bundles that hold its code: those of its launches or of all its variants, or else just
  /// this one.
  std::span<const Bundle> modules() const;
  /// Whether a launch takes a workspace, and its size as `Kernel::workspace_bytes` gives it.
  bool takes_workspace() const;
  std::size_t workspace_bytes(std::span<const Tensor> tensors,
                              std::span<const Number> scalars = {}) const;

  // These describe a single module, and are empty for a sequence and for variants.

  const std::string& text() const { return text_; }
  /// Empty until it is assembled.
  const std::string& machine_code() const { return machine_code_; }
  /// The output of `ptxas`, if it reported a performance problem.
  const std::string& log() const { return log_; }

 private:
  friend class Kernel;
  friend class LoadedVariants;
  using Sections = std::map<std::string, std::string, std::less<>>;

  Bundle() = default;
  static Bundle module_from(Sections sections, const std::string& name);
  static Bundle sequence_from(Sections sections, const std::string& name);
  static Bundle variants_from(Sections sections, const std::string& name);
  void set_sequence(const Program& sequence);
  void set_variants(const std::string& kernel, std::vector<BundleVariant> variants);
  const ModuleContents& contents() const;

  std::string name_;
  std::string text_;
  std::shared_ptr<const ModuleContents> contents_;
  std::vector<std::string> included_files_;
  std::map<std::string, Signature> signatures_;
  std::string target_;
  std::string machine_code_;
  std::string log_;
  std::shared_ptr<const CompiledSequence> sequence_;
  std::shared_ptr<const CompiledVariants> compiled_variants_;
  std::vector<BundleVariant> variants_;
  std::vector<Bundle> modules_;  // Those of the launches, or of the variants.
};

struct BundleVariant {
  std::string name;
  Bundle bundle;  ///< A kernel or a sequence, with exactly one signature.
  /// The variant applies if this is true and its signature accepts the arguments. It may use any
  /// symbol that is a size, a stride or an integer scalar of that signature.
  Expr condition = 1;
};

/// A signature file, as `add_signature_json` reads it.
std::string to_json(const Signature& signature, const std::string& entry);

}  // namespace warpsmith
