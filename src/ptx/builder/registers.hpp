#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "ptx/builder/ir_writer.hpp"
#include "ptx/builder/names.hpp"
#include "warpsmith/support/value.hpp"

namespace warpsmith::ptx {

/// A function's registers. Those without a name are numbered by type, as in `%f0`, `%f1`, and are
/// declared for the whole function.
class RegisterFile {
 public:
  struct Register {
    std::string name;
    Type held;      ///< The type that the author asked for.
    Type declared;  ///< A `b` type if PTX has no registers of type `held`.
    std::size_t scope = 0;
    int vector_width = 0;  ///< If nonzero, the register is one component of the vector `name`.
    int component = 0;
    bool has_ended = false;
    mutable NodeId first_token = NodeId::none;
  };

  RegisterFile();

  /// Each returns the index of the first new register.
  std::uint32_t add_unnamed(Type type, int count, std::size_t scope);
  std::uint32_t add_named(Type type, std::string_view name, std::size_t scope);
  std::uint32_t add_range(Type type, int count, std::string_view name, std::size_t scope);
  /// For these two, the caller gives the full name and writes the declaration.
  std::uint32_t add_undeclared(Type type, std::string name, std::size_t scope = 0);
  std::uint32_t add_vector(Type type, int width, const std::string& name, std::size_t scope);

  void end(Regs registers);

  const std::vector<Register>& all() const { return registers_; }
  std::vector<NodeId> take_declarations(std::size_t scope, IrWriter& writer);

  NameTable names;

 private:
  struct Declarator {
    std::string name;
    int count;  // 0 for a single register.
  };

  std::uint32_t extend(Declarator& range, Type type, int count, std::size_t scope);

  std::array<Declarator, type_count> unnamed_ = {};
  std::map<std::size_t, std::map<Type, std::vector<Declarator>>> named_;  // By scope.
  std::vector<Register> registers_;
};

}  // namespace warpsmith::ptx
