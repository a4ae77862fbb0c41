#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "ptx/builder/ir_writer.hpp"
#include "ptx/builder/names.hpp"
#include "warpsmith/support/type.hpp"

namespace warpsmith::ptx {

/// A kernel's registers. Those without a name are numbered by type, as in `%f0`, `%f1`.
class RegisterFile {
 public:
  struct Register {
    std::string name;
    Type declared;
  };

  RegisterFile();

  /// Each returns the index of the first new register.
  std::uint32_t add_unnamed(Type type, int count);
  std::uint32_t add_named(Type type, std::string_view name);
  std::uint32_t add_range(Type type, int count, std::string_view name);

  const std::vector<Register>& all() const { return registers_; }
  std::vector<NodeId> declarations(IrWriter& writer) const;

 private:
  struct Declarator {
    std::string name;
    int count;  // 0 for a single register.
  };

  struct Bank {
    Declarator unnamed;
    std::vector<Declarator> named;
  };

  Bank& bank(Type declared) { return banks_.at(static_cast<std::size_t>(declared)); }
  std::uint32_t extend(Declarator& range, Type declared, int count);

  NameTable names_;
  std::array<Bank, type_count> banks_ = {};
  std::vector<Register> registers_;
};

}  // namespace warpsmith::ptx
