// A loaded module: its text, and the variables that all launches of its kernels share.
#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <span>

#include "interp/memory/constants.hpp"
#include "interp/memory/global_memory.hpp"
#include "interp/ptx/source_lines.hpp"
#include "ptx/ir/symbol_table.hpp"

namespace warpsmith::interp {

class ModuleImage {
 public:
  /// `memory` must outlive the image.
  ModuleImage(ptx::Module parsed, GlobalMemory& memory);
  ModuleImage(const ModuleImage&) = delete;
  ModuleImage& operator=(const ModuleImage&) = delete;
  ~ModuleImage();

  /// The address, within its state space, of a `.global` or `.const` variable that the module
  /// defines.
  std::optional<std::uint64_t> address_of(const ptx::Symbol& variable) const;
  /// A number that identifies the function, and is not the address of any memory.
  static std::uint64_t address_of_function(const ptx::Symbol& function);

  /// They are read when they are first needed.
  const SourceLines& lines() const;

  const ptx::Module module;
  const ptx::SymbolTable symbols;
  GlobalMemory& memory;
  Constants constants;
  std::set<const ptx::Symbol*> functions_in_tables;

 private:
  void place(const ptx::Symbol& symbol);
  void allocate_constants();
  void initialize(const ptx::Symbol& symbol);
  std::uint64_t initial_value(ptx::Node value, Type type);
  void free_all();

  std::map<const ptx::Symbol*, std::uint64_t> addresses_;
  mutable std::once_flag lines_read_;
  mutable std::optional<SourceLines> lines_;
  std::uint64_t constant_bytes_ = 0;
};

}  // namespace warpsmith::interp
