// A loaded AMDGCN module: its instructions, its data, and an address for each label.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "amdgcn/analysis/program.hpp"
#include "interp/memory/global_memory.hpp"

namespace warpsmith::interp::gcn {

/// Code addresses do not overlap any memory. Every instruction takes 8 bytes, which is the real
/// size of one with a literal.
inline constexpr std::uint64_t code_base = std::uint64_t{0xC0DE} << 48U;
inline constexpr std::uint64_t instruction_bytes = 8;

constexpr std::uint64_t address_of_step(std::uint64_t step) {
  return code_base + step * instruction_bytes;
}

class Image {
 public:
  /// `memory` must outlive the image.
  Image(amdgcn::Program loaded, GlobalMemory& memory);
  Image(const Image&) = delete;
  Image& operator=(const Image&) = delete;
  ~Image();

  /// Evaluates an expression of labels as the linker would, for the literal of the given step.
  std::int64_t resolve(amdgcn::Node expression, std::size_t step);

  /// The bytes of a symbol in a data section, as many as its `.size` says.
  std::span<std::byte> variable(const std::string& name) const;

  /// With ECC, a load into half of a register clears the other half.
  bool has_ecc() const;

  const amdgcn::Program program;
  GlobalMemory& memory;

 private:
  struct Section {
    std::vector<const amdgcn::Directive*> directives;
    std::byte* bytes = nullptr;
    std::uint64_t size = 0;
  };

  void sort_into_sections();
  /// Returns the section's size. Once the section is allocated, this also fills in its data and
  /// gives its labels their real addresses.
  std::uint64_t lay_out(const Section& section);
  void note_size(const amdgcn::Directive& directive);
  std::vector<std::byte> bytes_of(const amdgcn::Directive& directive) const;
  std::byte* allocate(std::uint64_t size);
  std::int64_t table_entry_for(std::int64_t address);

  amdgcn::Symbols symbols_;
  std::map<std::string, Section> sections_;
  std::map<std::string, std::uint64_t> sizes_;
  std::map<std::int64_t, std::byte*> table_entries_;
  std::vector<std::byte*> allocations_;
};

}  // namespace warpsmith::interp::gcn
