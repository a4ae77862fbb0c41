// Builds one kernel for either vendor. Each call expands in place to a few named instructions, and
// the raw builder's calls mix with them freely.
//
//   Program fill = tile::build("fill", "gfx942", 256, [](tile::Builder& k) {
//     const tile::View out = k.output("out", u32, {symbol("n")});
//     k.grid(ceil_div(symbol("n"), 256));
//     const Reg i = k.let(k.block_id() * 256 + k.thread());
//     k.if_(i < out.sizes[0], [&] { k.store(out.at({i}), i); });
//   });
//
// A value lives until the end of the `scope`, `if_` or loop that made it. On AMDGCN its registers
// are then freed.
#pragma once

#include <array>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "warpsmith/amdgcn/builder.hpp"
#include "warpsmith/ptx/builder.hpp"
#include "warpsmith/support/signature.hpp"
#include "warpsmith/tile/lowerers.hpp"
#include "warpsmith/tile/struct.hpp"

namespace warpsmith::tile {

class Vendor;
struct PartState;

/// Some of a block's warpgroups, and the code that only they run.
struct Role {
  int warpgroups = 1;
  /// For each thread. If it is 0 in every role, all threads keep what the assembler gives them.
  int registers = 0;
  std::function<void()> body;
};

class Builder {
 public:
  using Body = std::function<void()>;

  /// Wraps the raw builder of a kernel whose block is `threads` by 1 by 1. An AMDGCN module must
  /// have `inserts_waits`.
  Builder(ptx::Builder& raw, int threads, Location where = Location::here());
  Builder(amdgcn::Builder& raw, int threads, Location where = Location::here());
  Builder(const Builder&) = delete;
  Builder& operator=(const Builder&) = delete;
  ~Builder();

  // The raw builder. Each throws on the other vendor's target.

  bool is_amdgcn() const { return amdgcn_ != nullptr; }
  ptx::Builder& ptx(Location where = Location::here()) const;
  amdgcn::Builder& amdgcn(Location where = Location::here()) const;
  Builder& operator<<(const ptx::Instruction& instruction);
  Builder& operator<<(amdgcn::Call call);
  /// Emits code that computes the pointer's address, and returns it as a PTX operand.
  Address<Reg> address(const Pointer& pointer, Location where = Location::here());

  // Kernel arguments. Each call declares parameters, loads them and adds to the signature, and must
  // be made outside any scope. A size is a `symbol`, or an expression of symbols, below 2^31. An
  // alignment in bytes allows accesses of that width. Each launch then checks that the address, and
  // the start of each row of a matrix, is a multiple of it. With the type f16x2 or bf16x2, the
  // caller passes a tensor of f16 or bf16 that has the given shape, and the view's last size is
  // half of it.

  View input(const std::string& name, Type dtype, const std::vector<Expr>& shape, int alignment = 0,
             Location where = Location::here());
  View output(const std::string& name, Type dtype, const std::vector<Expr>& shape,
              int alignment = 0, Location where = Location::here());
  View tensor(const TensorSpec& tensor, Location where = Location::here());
  Expr scalar(const std::string& name, Type type, Location where = Location::here());
  /// A value that the host computes from the symbols at each launch.
  Expr value(Type type, const Expr& on_host, Location where = Location::here());
  /// Declares a struct that is passed by value. A field that is not in `values` receives the scalar
  /// "name.path".
  Record param(const std::string& name, const Struct& type,
               const std::vector<FieldValue>& values = {}, Location where = Location::here());
  /// Declares a tensor map of an already declared tensor, and returns the address that TMA takes.
  Reg tensor_map(const pass::Map& map, Location where = Location::here());
  void grid(const Expr& x, const Expr& y = 1, const Expr& z = 1, Location where = Location::here());
  /// The raw builder's signature, which also has the parameters declared through that builder.
  Signature& signature();

  // Threads

  /// The number of lanes in a warp or wavefront: 32 or 64.
  int lanes() const;
  /// The number of threads in the scope. Throws unless that divides the block size.
  int threads(Scope scope = Scope::block, Location where = Location::here()) const;
  /// This thread's number within its scope.
  Expr thread(Scope scope = Scope::block, Location where = Location::here()) const;
  Expr block_id(int axis = 0, Location where = Location::here());

  /// The number of warps in the current role, or else in the block, and this thread's warp and
  /// warpgroup among them. Outside a role each index takes a shuffle, which tells the assembler
  /// that all lanes agree.
  int warps() const;
  Expr warp(Location where = Location::here());
  Expr warpgroup(Location where = Location::here());

  // Kernels that are made of the parts in hopper.hpp

  /// Thread 0 prefetches the parts' tensor maps, initializes their mbarriers, and runs `more`. The
  /// block then meets at a barrier, or with multicast, the cluster does.
  void set_up(const Body& more = {}, Location where = Location::here());
  /// Runs `set_up` if that has not run, and then branches to the roles, which take the block's
  /// warpgroups in order. If they have registers, it checks their sum, and emits `.maxnreg` and
  /// each role's `setmaxnreg`.
  void specialize(const std::vector<Role>& roles, Location where = Location::here());
  /// Lets this kernel start while the previous one in its stream is ending, and waits for that end
  /// with `griddepcontrol`. No access to a tensor may come before it. It does nothing before sm_90.
  void wait_for_previous_kernel(Location where = Location::here());

  // Values and control flow. An `if_` with a constant condition builds only one side.

  Regs regs(Type type, int count, std::string_view name = {}, Location where = Location::here());
  Reg let(const Expr& value, std::string_view name = {}, Location where = Location::here());
  /// Like `let`, for a number that is made only of constants, arguments, block ids and other such
  /// numbers. On AMDGCN it is kept in SGPRs, and setting it differently for some lanes is an error.
  Reg uniform(const Expr& value, std::string_view name = {}, Location where = Location::here());
  void set(Reg target, const Expr& value, Location where = Location::here());
  Record record(const Struct& type, Location where = Location::here());

  void scope(const Body& body);
  void if_(const Expr& condition, const Body& then, const Body& otherwise = {},
           Location where = Location::here());
  void while_(const Expr& condition, const Body& body, Location where = Location::here());
  /// Tests the condition after each iteration. It cannot use a value that the body declares.
  void do_while(const Body& body, const Expr& condition, Location where = Location::here());
  /// `for (i = first; i < end; i += step)`, with `i > end` for a negative step. `i` never wraps.
  void for_(const Expr& first, const Expr& end, const Expr& step,
            const std::function<void(Reg)>& body, Location where = Location::here());
  /// The threads for which the condition holds leave the innermost loop.
  void break_if(const Expr& condition, Location where = Location::here());

  // Shared memory and tiles. Findings refer to an allocation by its name, with the index of the
  // element or the stage.

  Pointer shared(Type type, int count, std::string_view name = {},
                 Location where = Location::here());
  StructPointer shared(const Struct& type, int count, std::string_view name = {},
                       Location where = Location::here());
  Tile shared(Type dtype, const Layout& layout, int stages = 1, std::string_view name = {},
              Location where = Location::here());
  Tile shared(const SharedLayout& layout, int stages = 1, std::string_view name = {},
              Location where = Location::here());
  /// Allocates a tile in registers, and leaves it uninitialized.
  Tile registers(Type dtype, const Fragment& fragment, Location where = Location::here());

  // Atoms. Each is one instruction, after those that compute its operands.

  Reg load(const Pointer& from, Location where = Location::here());
  void store(const Pointer& to, const Expr& value, Location where = Location::here());
  /// If `condition` holds, these access one register, or a vector of 8 or 16 bytes whose elements
  /// have at least 32 bits.
  void load(Regs to, const Pointer& from, const Expr& condition = true,
            Location where = Location::here());
  void store(const Pointer& to, Regs values, const Expr& condition = true,
             Location where = Location::here());
  /// One access for each field.
  Record load(const StructPointer& from, Location where = Location::here());
  void store(const StructPointer& to, const Record& record, Location where = Location::here());

  /// Relaxed atomic addition of u32, s32, u64, f32 or f64. `fetch_add` returns the old value.
  void atomic_add(const Pointer& to, const Expr& value, Location where = Location::here());
  Reg fetch_add(const Pointer& to, const Expr& value, Location where = Location::here());

  /// Reads another lane's value. The whole warp must execute it. A 64-bit value takes two shuffles.
  Reg shuffle(const Expr& value, const Expr& lane, Location where = Location::here());
  Reg shuffle_xor(const Expr& value, int mask, Location where = Location::here());
  void barrier(Scope scope = Scope::block, Location where = Location::here());

  /// As in `printf("{} is {:.2f}\n", {i, x})`. A HIP device refuses a module that prints.
  void printf(std::string_view format, const std::vector<Expr>& values = {},
              Location where = Location::here());

  /// A region whose cycles are counted, as in `ptx::Builder::timed`. AMDGCN gets only the body.
  void timed(std::string_view name, const Body& body, Location where = Location::here());

  /// This builder's lowerers, which you may add to or replace.
  Lowerers& lowerers() { return lowerers_; }

  /// Used in helper functions: while this object lives, `.loc` lines and errors name `caller`
  /// instead of the helper's source.
  class OnBehalfOf {
   public:
    OnBehalfOf(Builder& k, Location caller);
    OnBehalfOf(const OnBehalfOf&) = delete;
    OnBehalfOf& operator=(const OnBehalfOf&) = delete;
    ~OnBehalfOf();

    /// The location that is reported, which is the call of the outermost helper.
    Location caller() const { return k_.blame({}); }

   private:
    Builder& k_;
  };

 private:
  friend Program build(const std::string& name, std::string_view target, int threads,
                       const std::function<void(Builder&)>& body, const DebugOptions& debug,
                       Location where);
  friend PartState& parts_of(Builder& k) { return *k.parts_; }

  Builder(std::unique_ptr<Vendor> vendor, int threads, Location where);

  Location blame(Location where) const { return callers_.empty() ? where : callers_.front(); }
  View tensor_of_pairs(const TensorSpec& pairs, Location where);
  void require_grid();
  void require_alignment(const TensorSpec& tensor, const std::vector<Expr>& strides, int run);
  void require(const Expr& condition, std::string reason);
  std::string new_parameter(std::string_view wanted, Location where);
  Reg parameter(std::string_view name, Type type, const ParameterValue& value, Location where);
  Pointer allocate(Type type, std::int64_t bytes, std::uint32_t alignment, std::string_view name,
                   int count, Location where);
  Reg exchange(const Expr& value, const Expr& lane, bool is_xor, Location where);

  std::unique_ptr<Vendor> vendor_;
  std::unique_ptr<PartState> parts_;
  ptx::Builder* ptx_ = nullptr;
  amdgcn::Builder* amdgcn_ = nullptr;
  int threads_;
  bool has_grid_ = false;
  std::optional<Location> first_block_id_;
  std::vector<Location> callers_;
  std::set<std::string> parameter_names_;
  std::map<std::string, Reg> host_values_;
  Lowerers lowerers_ = Lowerers::standard();
};

/// Builds a module with one kernel, for a target such as "sm_80" or "gfx942".
Program build(const std::string& name, std::string_view target, int threads,
              const std::function<void(Builder&)>& body, Location where = Location::here());
/// The same with these options in place of the environment's. They apply to PTX only.
Program build(const std::string& name, std::string_view target, int threads,
              const std::function<void(Builder&)>& body, const DebugOptions& debug,
              Location where = Location::here());

}  // namespace warpsmith::tile
