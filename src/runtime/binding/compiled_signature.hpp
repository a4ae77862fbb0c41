// A validated signature, whose names are resolved to indices once.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "runtime/binding/formulas.hpp"
#include "runtime/modules/entry_point.hpp"
#include "warpsmith/support/signature.hpp"

namespace warpsmith {

class CompiledSignature {
 public:
  /// The maximum number of tensors, of scalars, and of parameters.
  static constexpr std::size_t max_arguments = 64;
  /// The maximum total size of the struct parameters, which is the most that every NVIDIA GPU
  /// takes.
  static constexpr std::size_t max_struct_bytes = 4096;

  struct TensorSlots {
    std::int64_t element_bytes;
    std::uintptr_t alignment;
    std::vector<Slot> shape = {};
    std::vector<Slot> strides = {};
    std::vector<std::size_t> may_be = {};
  };

  /// Where a symbol takes its value from.
  struct Origin {
    enum class Kind : std::uint8_t { size, scalar, stride };

    Kind kind;
    Slot slot;
    std::size_t argument;
    std::size_t dimension = 0;
  };

  struct RequirementSlots {
    Slot condition;
    Slot unless;
  };

  struct Parameter {
    std::size_t index;  ///< The index of its tensor or scalar, or the slot of its value.
    std::size_t size;
    Type type;  ///< u64 for a pointer, and bits for a tensor map or a struct.
    std::vector<Parameter> fields = {};
  };

  /// Throws unless the signature is valid and describes the entry point.
  CompiledSignature(Signature declared, const EntryPoint& entry);
  /// The same for a sequence, which has no entry point.
  CompiledSignature(Signature declared, std::string name);

  std::string kernel;
  Signature declared;
  Formulas formulas;
  Slot resident_clusters = 0;
  /// Each symbol has one origin that is a size or a scalar. If there is none, all the strides that
  /// name the symbol are listed, last to first.
  std::vector<Origin> origins;
  std::vector<TensorSlots> tensors;
  std::vector<std::optional<Slot>> scalar_slots;  ///< Set for scalars that are also symbols.
  std::vector<RequirementSlots> requirements;
  std::vector<Parameter> parameters;
  std::array<Slot, 3> grid = {};

 private:
  void compile();
  void check_names() const;
  TensorSlots compile(const TensorSpec& tensor);
  Parameter compile(const pass::Pointer& pointer) const;
  Parameter compile(const pass::Scalar& scalar) const;
  Parameter compile(const pass::Value& value);
  Parameter compile(const pass::Map& map) const;
  Parameter compile(const pass::Fields& fields);
  void find_origins();

  std::size_t struct_bytes_ = 0;
};

}  // namespace warpsmith
