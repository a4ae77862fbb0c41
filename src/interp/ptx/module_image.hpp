// A loaded module: its text, and the variables that all launches of its kernels share.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <span>

#include "interp/memory/global_memory.hpp"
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

  /// These implement a kernel's `malloc` and `free`. The first returns 0 when the heap is full.
  std::uint64_t heap_allocate(std::uint64_t bytes);
  bool heap_free(std::uint64_t address);

  const ptx::Module module;
  const ptx::SymbolTable symbols;
  GlobalMemory& memory;
  /// It lies in `memory`, so that the host can copy to a variable in it.
  std::span<std::byte> constants;
  std::set<const ptx::Symbol*> functions_in_tables;

 private:
  void place(const ptx::Symbol& symbol);
  void allocate_constants();
  void initialize(const ptx::Symbol& symbol);
  std::uint64_t initial_value(ptx::Node value, Type type);
  void free_all();

  std::map<const ptx::Symbol*, std::uint64_t> addresses_;
  std::map<std::uint64_t, std::uint64_t> heap_;  // Sizes, by address.
  std::uint64_t heap_bytes_ = 0;
  std::uint64_t constant_bytes_ = 0;
};

}  // namespace warpsmith::interp
