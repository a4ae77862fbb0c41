// Builds AMDGCN, one instruction for each call.
//
//   amdgcn::ModuleBuilder module("gfx942");
//   module.kernel("fill", [](amdgcn::Builder& k) {
//     const amdgcn::Gprs out = k.load_pointer("out");
//     const amdgcn::Gprs offset = k.vgprs(1, "offset");
//     k << amdgcn::v_lshlrev_b32(offset, 2, k.thread_ids());
//     k << amdgcn::s_waitcnt(amdgcn::lgkmcnt(0));
//     k << amdgcn::global_store_dword(offset, k.thread_ids(), out);
//     k << amdgcn::s_endpgm();
//   });
//   std::string text = module.text();
//
// Every call checks its arguments, and throws an `Error` that names the C++ line. A missing
// `s_waitcnt` or wait state is reported when the kernel's body ends.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "warpsmith/amdgcn/instructions.hpp"
#include "warpsmith/amdgcn/symbol.hpp"
#include "warpsmith/support/signature.hpp"
#include "warpsmith/support/struct.hpp"

namespace warpsmith::amdgcn {

struct KernelState;
struct ModuleState;

/// A kernel argument of any kind, described by its keys in the code object's metadata.
struct Argument {
  std::string_view name = {};
  std::optional<std::uint32_t> offset = {};  ///< By default the next one aligned for its size.
  std::uint32_t size = 0;
  std::string_view value_kind = "by_value";
  std::string_view more = {};  ///< Other keys, such as ".address_space: local, .pointee_align: 4".
};

/// Builds one kernel or function. A kernel's descriptor and metadata are derived from these calls.
class Builder {
 public:
  using Body = std::function<void()>;

  Builder(const Builder&) = delete;
  Builder& operator=(const Builder&) = delete;

  std::string_view target() const;

  Builder& operator<<(const Call& call);
  /// Emits data between the instructions.
  void data(const Data& data, Location where = Location::here());
  /// Pads with `s_nop 0`.
  void align(std::uint32_t bytes, Location where = Location::here());

  // What a kernel is launched with

  /// If this is not called, a workgroup may have as many threads as its register use allows.
  void workgroup_size(Dim3 threads, Location where = Location::here());
  /// Allocates LDS, and returns its offset. Findings refer to it by `name`, as an array of `count`
  /// equal elements: `tiles[1] + 256`. The name is emitted as a comment.
  std::uint32_t lds(std::uint32_t bytes, std::uint32_t alignment = 16, std::string_view name = {},
                    int count = 1, Location where = Location::here());
  /// Allocates per-thread scratch memory, and returns its offset for the `scratch_*` instructions.
  /// Before gfx940 the kernel then starts with five instructions that set up `flat_scratch`.
  std::uint32_t scratch(std::uint32_t bytes, std::uint32_t alignment = 4,
                        Location where = Location::here());

  /// Each declares the next argument, adds it to the kernel's signature, and returns its offset
  /// from `arguments()`. The name may be empty. A pointer receives the address of the signature's
  /// tensor of that name, and a number with no `value` receives the scalar of that name.
  std::uint32_t pointer(std::string_view name, Location where = Location::here());
  std::uint32_t argument(Type type, std::string_view name, Location where = Location::here());
  std::uint32_t argument(Type type, std::string_view name, const ParameterValue& value,
                         Location where = Location::here());
  /// A signature cannot describe plain bytes, so a kernel that has them needs `Stream::launch`.
  std::uint32_t argument(const Argument& argument, Location where = Location::here());
  /// Declares an argument that the runtime fills in, such as "block_count_x" or "group_size_x".
  /// Hidden arguments come after all others.
  std::uint32_t hidden_argument(std::string_view kind, Location where = Location::here());
  /// Each declares an argument and emits the `s_load` that reads it, but not the `s_waitcnt`.
  Gprs load_pointer(std::string_view name, Location where = Location::here());
  Gprs load_argument(Type type, std::string_view name, Location where = Location::here());
  Gprs load_argument(Type type, std::string_view name, const ParameterValue& value,
                     Location where = Location::here());
  /// Adds a tensor to the signature, and loads its address.
  Gprs load_tensor(const TensorSpec& tensor, Location where = Location::here());
  /// Declares a struct that is passed by value, and emits one `s_load` for each field. A field that
  /// is not in `values` receives the scalar "name.path". Fields of 32 bits or more stay in SGPRs,
  /// and you must wait for them. Narrower fields are waited for, and unpacked as by `let`.
  Record load_struct(std::string_view name, const Struct& type,
                     const std::vector<FieldValue>& values = {}, Location where = Location::here());

  /// The signature so far: the declared arguments, and the block size from `workgroup_size`. You
  /// must set the grid and any requirements.
  Signature& signature();

  /// The kernel's inputs, which are allocated from the start: the address of the arguments in
  /// s[0:1], the workgroup ids in s2 to s4, and the thread ids in v0, as x | y << 10 | z << 20.
  Gprs arguments(Location where = Location::here()) const;
  Gprs workgroup_id(int axis, Location where = Location::here());
  Gprs thread_ids(Location where = Location::here()) const;
  /// Frees the input registers, for code that manages the hardware's initial registers itself.
  void release_inputs();

  /// Overrides a field of the kernel descriptor, named without `.amdhsa_`. If the field moves the
  /// inputs to other registers, call `release_inputs()` first.
  void descriptor(std::string_view field, std::int64_t value, Location where = Location::here());
  /// Sets a metadata key such as ".language" to one line of YAML. An empty `yaml` removes the key.
  void metadata(std::string_view key, std::string_view yaml, Location where = Location::here());

  // Registers

  /// Each allocates the lowest free registers that have the alignment that instructions require.
  /// The name is used in error messages.
  Gprs sgprs(int count, std::string_view name = {}, Location where = Location::here());
  Gprs vgprs(int count, std::string_view name = {}, Location where = Location::here());
  Gprs agprs(int count, std::string_view name = {}, Location where = Location::here());
  Gprs pin(File file, int first, int count, std::string_view name = {},
           Location where = Location::here());
  /// Frees a whole allocation before its scope ends.
  void release(Gprs registers, Location where = Location::here());
  /// Frees the registers that `body` allocates when it ends, as an `if_` or a loop also does.
  void scope(const Body& body);

  // Typed values, which instructions also accept as operands. A value occupies one or two VGPRs,
  // and a `pred` two SGPRs. A value narrower than 32 bits is sign-extended if it is a signed
  // integer, and otherwise zero-extended.

  Reg reg(Type type, std::string_view name = {}, Location where = Location::here());
  Regs regs(Type type, int count, std::string_view name = {}, Location where = Location::here());
  /// Convert registers to typed values, and back. A number in SGPRs is uniform.
  Regs typed(Type type, Gprs registers, Location where = Location::here());
  Gprs gprs(Reg value, Location where = Location::here()) const;
  Gprs gprs(Regs values, Location where = Location::here()) const;

  /// These may overwrite `scc`, and rely on `inserts_waits` for their waits and wait states. They
  /// use scalar instructions for the parts of an expression that are uniform: made only of
  /// constants and numbers in SGPRs.
  Reg let(const Expr& value, std::string_view name = {}, Location where = Location::here());
  /// Like `let`, but the result is in SGPRs, and so the value must be uniform. The counter of a
  /// `for_` with uniform bounds may be part of it.
  Reg uniform(const Expr& value, std::string_view name = {}, Location where = Location::here());
  /// A target in SGPRs needs a uniform value, and all lanes that can read it must be active.
  void set(Reg target, const Expr& value, Location where = Location::here());
  /// As in `printf("{} is {:.2f}\n", {i, x})`. Only the CPU device runs a module that prints.
  void printf(std::string_view format, const std::vector<Expr>& values = {},
              Location where = Location::here());

  // Control flow. A condition is `scc`, for the whole wavefront, or a mask of lanes such as `vcc`.

  Label label(std::string_view name = "label", Location where = Location::here());
  void bind(Label label, Location where = Location::here());
  /// Names this place for the whole module, so that any `Value("name")` can refer to it.
  void symbol(std::string_view name, Location where = Location::here());
  /// Emits three instructions that put the address of earlier data or an earlier function in two
  /// new SGPRs, and overwrite `scc`. The function's registers then count as the caller's too.
  Gprs load_address(std::string_view name, Location where = Location::here());
  /// Lets the code end with no `s_endpgm`, branch or return.
  void leave_open();

  /// With a lane mask, this narrows `exec`, skips a side that no lane takes, and overwrites `scc`.
  void if_(Gprs condition, const Body& then, const Body& otherwise = {},
           Location where = Location::here());
  /// `condition` emits the test, which runs before each iteration. Lanes that fail the test stay
  /// inactive until the loop ends.
  void while_(const std::function<Gprs()>& condition, const Body& body,
              Location where = Location::here());
  void do_while(const Body& body, const std::function<Gprs()>& condition,
                Location where = Location::here());
  /// Leaves the innermost loop. Lanes that leave stay inactive until the loop ends.
  void break_if(Gprs condition, Location where = Location::here());

  /// A uniform condition is tested in `scc`, and any other becomes a lane mask.
  void if_(const Expr& condition, const Body& then, const Body& otherwise = {},
           Location where = Location::here());
  void while_(const Expr& condition, const Body& body, Location where = Location::here());
  void do_while(const Body& body, const Expr& condition, Location where = Location::here());
  void break_if(const Expr& condition, Location where = Location::here());
  /// `for (i = first; i < end; i += step)`, with `i > end` for a negative step. `i` never wraps.
  /// With uniform integer bounds, the loop counts in SGPRs unless its body sets `i`.
  void for_(const Expr& first, const Expr& end, const Expr& step,
            const std::function<void(Reg)>& body, Location where = Location::here());

 private:
  friend class ModuleBuilder;
  Builder(KernelState& state, const ModuleState& module) : state_(state), module_(module) {}

  KernelState& state_;
  const ModuleState& module_;
};

struct ModuleOptions {
  /// Inserts each missing `s_waitcnt` and `s_nop`, as late and as short as possible.
  bool inserts_waits = false;
  /// Emits `.loc` lines that tie each instruction to its C++ line.
  bool line_info = true;
  /// Whether a missing wait or wait state is an error.
  bool checks_waits = true;
  /// 4, 5 or 6.
  int code_object_version = 5;
  /// Ends `.text` with 1 KiB of `s_nop 0`, as compilers do for the instruction prefetcher.
  bool pads_code = false;
  /// Whether to refuse the other mistakes that the assembler accepts, such as `s_nop 200` or
  /// metadata that contradicts the descriptor.
  bool is_strict = true;
};

class ModuleBuilder {
 public:
  /// A GPU from gfx908 to gfx950, with any features, as in "gfx942:xnack-".
  explicit ModuleBuilder(std::string_view target, const ModuleOptions& options = {},
                         Location where = Location::here());

  using Body = std::function<void(Builder&)>;

  /// If any of these throws, the module is unchanged. `kernel` returns the kernel's signature.
  Signature kernel(std::string_view name, const Body& body, Location where = Location::here());
  Signature kernel(std::string_view name, const Placement& placement, const Body& body,
                   Location where = Location::here());
  /// A function starts with no registers allocated, and you choose its calling convention. A
  /// function or data with an empty name gets no symbol.
  void function(std::string_view name, const Placement& placement, const Body& body,
                Location where = Location::here());
  void data(std::string_view name, const Placement& placement, const std::vector<Data>& contents,
            Location where = Location::here());
  /// Defines a symbol as a number or an expression. With no `value`, declares an external symbol.
  void declare(std::string_view name, const Placement& placement, std::optional<Value> value = {},
               Location where = Location::here());
  /// Like `Builder::metadata`, for a module-level key such as "amdhsa.printf".
  void metadata(std::string_view key, std::string_view yaml, Location where = Location::here());

  /// The module's assembly text, in canonical layout.
  std::string text() const;

 private:
  std::shared_ptr<ModuleState> state_;
};

/// Builds a module with one kernel, and returns it with the kernel's signature. The options
/// `inserts_waits` and `pads_code` are on.
warpsmith::Program build_program(const std::string& name, std::string_view target,
                                 const ModuleBuilder::Body& body,
                                 Location where = Location::here());

}  // namespace warpsmith::amdgcn
