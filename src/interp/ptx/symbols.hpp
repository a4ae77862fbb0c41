// What the names in a kernel stand for.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "interp/program.hpp"
#include "warpsmith/ptx/views.hpp"

namespace warpsmith::interp {

struct Symbol {
  enum class Class : std::uint8_t { reg, special, variable, label, unsupported };

  Class of;
  Slot slot = Slot::sink;  ///< Holds the value, or a variable's address.
  Type type = b32;
  Space space = Space::generic;
  std::uint32_t step = 0;  ///< A label's.
};

/// Nested scopes of names. It gives out the program's slots, and lays out shared memory.
class Symbols {
 public:
  explicit Symbols(Program& program) : program_(program), scopes_(1) {}

  void open_scope() { scopes_.emplace_back(); }
  void close_scope() { scopes_.pop_back(); }

  void declare(const ptx::VariableView& variable);
  void declare_parameter(const ptx::VariableView& parameter, std::uint64_t offset);
  void declare_label(ptx::Node name, std::uint32_t step);

  /// Also knows the special registers, by names such as "%tid.x".
  std::optional<Symbol> find(std::string_view name);
  Slot constant(std::uint64_t bits);

  /// Puts dynamic shared memory behind the static.
  void finish();

 private:
  struct Scope {
    std::map<std::string, Symbol, std::less<>> names;
    std::map<std::string, ptx::VariableView, std::less<>> unused;  // Placed at their first use.
  };

  Slot new_slot();
  Slot preset(std::function<std::uint64_t(const ThreadPlace&)> value);
  Symbol place(const ptx::VariableView& variable);
  std::optional<Symbol> find_in(Scope& scope, std::string_view name);

  Program& program_;
  std::vector<Scope> scopes_;
  std::map<std::uint64_t, Slot> constants_;
  std::uint64_t shared_end_ = shared_base;
  std::uint64_t dynamic_alignment_ = 16;
  std::optional<Slot> dynamic_shared_;
};

}  // namespace warpsmith::interp
