// The builder of one function's body. A kernel's source includes builder.hpp, which adds the
// instructions. This header is for code that only passes a builder on or computes expressions, and
// it compiles much faster.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include "warpsmith/ptx/declaration.hpp"
#include "warpsmith/ptx/instruction.hpp"
#include "warpsmith/ptx/target.hpp"
#include "warpsmith/support/signature.hpp"
#include "warpsmith/support/struct.hpp"

namespace warpsmith::ptx {

class FunctionState;

/// Builds the body of one kernel or device function. Each `name` must be an identifier, and gets a
/// suffix if it is already in use.
class Builder {
 public:
  using Body = std::function<void()>;

  Builder(const Builder&) = delete;
  Builder& operator=(const Builder&) = delete;

  Target target() const;

  // Directives

  void maxntid(Dim3 threads, Location where = Location::here());
  void reqntid(Dim3 threads, Location where = Location::here());
  void reqnctapercluster(Dim3 blocks, Location where = Location::here());
  void minnctapersm(std::uint32_t blocks, Location where = Location::here());
  void maxnreg(std::uint32_t registers, Location where = Location::here());
  /// Any other directive, named without its dot: "explicitcluster", "maxclusterrank", "noreturn".
  void directive(std::string_view name, std::initializer_list<std::uint32_t> arguments = {},
                 Location where = Location::here());

  // Declarations

  /// Parameters are passed in the order in which they are declared, and each is added to the
  /// kernel's signature. A parameter with no `value` receives the scalar of the same name.
  Variable param(Type type, std::string_view name, Location where = Location::here());
  Variable param(Type type, std::string_view name, const ParameterValue& value,
                 Location where = Location::here());
  Variable param(const Declaration& declaration, Location where = Location::here());
  /// A signature cannot describe plain bytes, so a kernel that has them needs `Stream::launch`.
  Variable param_bytes(std::uint32_t bytes, std::uint32_t alignment, std::string_view name,
                       Location where = Location::here());
  /// A kernel's 64-bit parameter with `.ptr`: it points into this space, with this alignment. It
  /// receives the address of the signature's tensor of that name.
  Variable pointer_param(Space space, std::uint32_t alignment, std::string_view name,
                         Location where = Location::here());

  /// Each declares a parameter and emits the `ld.param` that reads it.
  Reg load_param(Type type, std::string_view name, Location where = Location::here());
  Reg load_param(Type type, std::string_view name, const ParameterValue& value,
                 Location where = Location::here());
  /// Adds a tensor to the signature, and loads its address.
  Reg load_tensor(const TensorSpec& tensor, Location where = Location::here());
  /// Loads the address of a tensor that is already in the signature.
  Reg load_pointer(std::string_view tensor, Location where = Location::here());
  /// Declares a struct that is passed by value, and emits one `ld.param` for each field. A field
  /// that is not in `values` receives the scalar "name.path".
  Record load_struct(std::string_view name, const Struct& type,
                     const std::vector<FieldValue>& values = {}, Location where = Location::here());

  /// The signature so far: the declared parameters, the block size from `reqntid` and the cluster
  /// size from `reqnctapercluster`. You must set the grid and any requirements.
  Signature& signature();

  /// A device function has at most one result. The result and the parameters may be registers.
  Variable result(const Declaration& declaration, Location where = Location::here());
  Reg reg_result(Type type, std::string_view name, Location where = Location::here());
  Reg reg_param(Type type, std::string_view name, Location where = Location::here());

  Reg reg(Type type, std::string_view name = {}, Location where = Location::here());
  Regs regs(Type type, int count, std::string_view name = {}, Location where = Location::here());
  /// A `.v2` or `.v4` register. Its parts are `.x`, `.y` and so on.
  Regs vector_reg(Type type, int width, std::string_view name, Location where = Location::here());

  /// Declares a variable in any state space. A `Space::param` variable carries an argument or the
  /// result of a call.
  Variable variable(Space space, const Declaration& declaration, Location where = Location::here());
  Variable shared(std::uint32_t bytes, std::uint32_t alignment, std::string_view name = {},
                  Location where = Location::here());
  /// Allocates the next aligned part of the dynamic shared memory, which the launch provides.
  /// Findings refer to it by `name`, which may contain dots, as an array of `count` equal elements:
  /// `tiles[1] + 256`. The name is emitted as a comment.
  Variable dynamic_shared(std::uint32_t bytes, std::uint32_t alignment, std::string_view name = {},
                          int count = 1, Location where = Location::here());
  /// Declares that the dynamic shared memory allocated so far is also used as one array. The CPU
  /// device then lets an address from one of those allocations reach the others.
  void reuse_dynamic_shared(std::string_view name, Location where = Location::here());

  // Instructions

  Builder& operator<<(const Instruction& instruction);

  /// What `when` returns: each instruction sent to it is predicated.
  class Predicated {
   public:
    const Predicated& operator<<(const Instruction& instruction) const;

   private:
    friend Builder;
    Predicated(FunctionState& state, Reg predicate, bool is_negated)
        : state_(&state), predicate_(predicate), is_negated_(is_negated) {}

    FunctionState* state_;
    Reg predicate_;
    bool is_negated_;
  };

  /// `k.when(!p) << ...`. A condition other than `p` or `!p` is first computed, as by `let`.
  [[nodiscard]] Predicated when(const Expr& condition, Location where = Location::here());

  /// Computes an expression into a new register: one instruction for each operator, left to right.
  /// docs/values.md lists the operators that take several.
  Reg let(const Expr& value, std::string_view name = {}, Location where = Location::here());
  void set(Reg target, const Expr& value, Location where = Location::here());

  /// As in `printf("{} is {:.2f}\n", {i, x})`. Emits stores to local memory, and a call of
  /// `vprintf`.
  void printf(std::string_view format, const std::vector<Expr>& values = {},
              Location where = Location::here());

  /// Builds `body`, and nothing else unless `DebugOptions::counts_cycles` is set. Then it reads
  /// `%clock64` before and after, and one lane of each warp adds the difference to the counter of
  /// that name with `red`. Regions may nest, and those of the same name share a counter.
  void timed(std::string_view name, const Body& body, Location where = Location::here());

  /// Emits a comment before the next statement. Each line of `text` becomes a `//` line.
  void comment(std::string_view text);

  /// Emits a `.pragma` at this point, such as "nounroll" at the head of a loop.
  void pragma(std::string_view text, Location where = Location::here());

  /// Emits `{ ... }`. What `body` declares is local to the block, and no branch may enter it.
  void scope(const Body& body);
  /// Limits the registers that `body` declares to `body`, as an `if_` does, but emits no braces.
  void confine(const Body& body);

  // Control flow

  Label label(std::string_view name = {}, Location where = Location::here());
  void bind(Label label, Location where = Location::here());

  /// The lists that `brx.idx` and an indirect `call` take.
  Label branch_targets(const std::vector<Label>& targets, Location where = Location::here());
  Label call_targets(const std::vector<Function>& targets, Location where = Location::here());
  /// Declares the prototype of an indirect `call`. `heading` declares its result and parameters.
  Label prototype(const std::function<void(Builder&)>& heading, Location where = Location::here());

  void if_(const Expr& condition, const Body& then, Location where = Location::here());
  void if_(const Expr& condition, const Body& then, const Body& otherwise,
           Location where = Location::here());

  /// A loop evaluates its condition again on every iteration.
  void while_(const Expr& condition, const Body& body, Location where = Location::here());
  void do_while(const Body& body, const Expr& condition, Location where = Location::here());
  /// `for (i = first; i < end; i += step)`, with `i > end` for a negative step. `i` never wraps.
  void for_(const Expr& first, const Expr& end, const Expr& step,
            const std::function<void(Reg)>& body, Location where = Location::here());
  /// Leaves the innermost loop.
  void break_if(const Expr& condition, Location where = Location::here());

  /// Used in helper functions: while this object lives, `.loc` lines and errors name `caller`
  /// instead of the helper's source.
  class OnBehalfOf {
   public:
    OnBehalfOf(Builder& k, Location caller);
    OnBehalfOf(const OnBehalfOf&) = delete;
    OnBehalfOf& operator=(const OnBehalfOf&) = delete;
    ~OnBehalfOf();

    /// The location that is reported, which is the call of the outermost helper.
    Location caller() const;

   private:
    FunctionState* state_;
    std::optional<Location> outer_;
  };

 private:
  friend class FunctionState;
  explicit Builder(FunctionState& state) : state_(&state) {}

  FunctionState* state_;
};

}  // namespace warpsmith::ptx
