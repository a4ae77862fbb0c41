#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "warpsmith/amdgcn/modifiers.hpp"

namespace warpsmith::amdgcn {

/// An instruction that has not been emitted yet. Emit it with `k << call`.
struct [[nodiscard]] Call {
  std::string mnemonic;
  std::vector<Value> operands;
  std::vector<std::pair<std::string_view, Modifier>> modifiers;
  Location where;
};

/// instructions.hpp defines a `Mnemonic` for each instruction. The assembler picks the shortest
/// encoding, unless the name has a suffix, as in `Mnemonic("v_add_f32_e64")`.
class Mnemonic {
 public:
  explicit constexpr Mnemonic(std::string_view name) : name_(name) {}

  Call operator()(const Modifiers& with = {}, Location where = Location::here()) const {
    return call({}, with, where);
  }
  Call operator()(Value a, const Modifiers& with = {}, Location where = Location::here()) const {
    return call({a}, with, where);
  }
  Call operator()(Value a, Value b, const Modifiers& with = {},
                  Location where = Location::here()) const {
    return call({a, b}, with, where);
  }
  Call operator()(Value a, Value b, Value c, const Modifiers& with = {},
                  Location where = Location::here()) const {
    return call({a, b, c}, with, where);
  }
  Call operator()(Value a, Value b, Value c, Value d, const Modifiers& with = {},
                  Location where = Location::here()) const {
    return call({a, b, c, d}, with, where);
  }
  Call operator()(Value a, Value b, Value c, Value d, Value e, const Modifiers& with = {},
                  Location where = Location::here()) const {
    return call({a, b, c, d, e}, with, where);
  }
  Call operator()(Value a, Value b, Value c, Value d, Value e, Value f, const Modifiers& with = {},
                  Location where = Location::here()) const {
    return call({a, b, c, d, e, f}, with, where);
  }

 private:
  Call call(std::initializer_list<Value> operands, const Modifiers& with, Location where) const;

  std::string_view name_;
};

}  // namespace warpsmith::amdgcn
