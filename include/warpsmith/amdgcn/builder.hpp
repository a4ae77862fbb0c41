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
// Every call checks what it is given, and throws an `Error` that names the C++ line. A missing wait
// or wait state is thrown when the kernel ends.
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

/// Any argument, in the metadata's terms.
struct Argument {
  std::string_view name = {};
  std::optional<std::uint32_t> offset = {};  ///< Or else the next that is aligned for its size.
  std::uint32_t size = 0;
  std::string_view value_kind = "by_value";
  std::string_view more = {};  ///< Other keys, such as ".address_space: local, .pointee_align: 4".
};

/// Builds one kernel or function. A kernel's descriptor and metadata follow from what is done here.
class Builder {
 public:
  using Body = std::function<void()>;

  Builder(const Builder&) = delete;
  Builder& operator=(const Builder&) = delete;

  std::string_view target() const;

  Builder& operator<<(const Call& call);
  /// Data among the code.
  void data(const Data& data, Location where = Location::here());
  /// Pads with `s_nop 0`.
  void align(std::uint32_t bytes, Location where = Location::here());

  // What a kernel is launched with

  /// Without it, a workgroup may have as many threads as its registers allow.
  void workgroup_size(Dim3 threads, Location where = Location::here());
  /// The offset of new memory in LDS.
  std::uint32_t lds(std::uint32_t bytes, std::uint32_t alignment = 16,
                    Location where = Location::here());
  /// The offset of new memory that each thread has to itself, for `scratch_load_dword` and its
  /// like. On gfx90a the kernel then opens with five instructions that set up `flat_scratch`.
  std::uint32_t scratch(std::uint32_t bytes, std::uint32_t alignment = 4,
                        Location where = Location::here());

  /// Each declares the next argument, and gives its offset from `arguments()`. It needs no name.
  /// It joins the kernel's signature too. A pointer receives the address of the signature's tensor
  /// of that name, and a number with no `value` receives a scalar of its own name.
  std::uint32_t pointer(std::string_view name, Location where = Location::here());
  std::uint32_t argument(Type type, std::string_view name, Location where = Location::here());
  std::uint32_t argument(Type type, std::string_view name, const ParameterValue& value,
                         Location where = Location::here());
  /// A signature cannot describe plain bytes, so a kernel that has them needs `Stream::launch`.
  std::uint32_t argument(const Argument& argument, Location where = Location::here());
  /// One that the runtime fills in, such as "block_count_x" or "group_size_x", after all others.
  std::uint32_t hidden_argument(std::string_view kind, Location where = Location::here());
  /// Each declares one, and emits the `s_load` that reads it. The wait is yours.
  Gprs load_pointer(std::string_view name, Location where = Location::here());
  Gprs load_argument(Type type, std::string_view name, Location where = Location::here());
  Gprs load_argument(Type type, std::string_view name, const ParameterValue& value,
                     Location where = Location::here());
  /// The address of a tensor, which joins the signature.
  Gprs load_tensor(const TensorSpec& tensor, Location where = Location::here());
  /// A struct that is passed by value, with one `s_load` for each field. A field that is not among
  /// `values` receives a scalar that is called "name.path". Fields of 32 bits or more stay in
  /// SGPRs, and their wait is yours. A narrower one is waited for, and unpacked as by `let`.
  Record load_struct(std::string_view name, const Struct& type,
                     const std::vector<FieldValue>& values = {}, Location where = Location::here());

  /// All that the arguments have added, with the block of `workgroup_size`. The grid and any
  /// requirements are yours to set.
  Signature& signature();

  /// s[0:1], s2 to s4, and v0, which is x | y << 10 | z << 20. They are allocated from the start.
  Gprs arguments(Location where = Location::here()) const;
  Gprs workgroup_id(int axis, Location where = Location::here());
  Gprs thread_ids(Location where = Location::here()) const;
  /// Frees them all, for code that knows what the hardware puts where.
  void release_inputs();

  /// Overrides a field, which is named without `.amdhsa_`. One that moves the inputs to other
  /// registers needs `release_inputs()` first.
  void descriptor(std::string_view field, std::int64_t value, Location where = Location::here());
  /// Overrides or adds a key such as ".language" with one line of YAML. An empty one takes it out.
  void metadata(std::string_view key, std::string_view yaml, Location where = Location::here());

  // Registers

  /// The lowest that are free and aligned as instructions need them. The name is for errors.
  Gprs sgprs(int count, std::string_view name = {}, Location where = Location::here());
  Gprs vgprs(int count, std::string_view name = {}, Location where = Location::here());
  Gprs agprs(int count, std::string_view name = {}, Location where = Location::here());
  Gprs pin(File file, int first, int count, std::string_view name = {},
           Location where = Location::here());
  /// Frees a whole allocation before its scope ends.
  void release(Gprs registers, Location where = Location::here());
  /// What the body allocates is free after it. The body of an `if_` or a loop is a scope too.
  void scope(const Body& body);

  // Typed values, which any instruction takes too. Each has a VGPR, or two, or as a `pred` two
  // SGPRs. One of under 32 bits is extended, by its sign if it is a signed integer.

  Reg reg(Type type, std::string_view name = {}, Location where = Location::here());
  Regs regs(Type type, int count, std::string_view name = {}, Location where = Location::here());
  /// Registers as values, and back. A number in SGPRs can only be read.
  Regs typed(Type type, Gprs registers, Location where = Location::here());
  Gprs gprs(Reg value, Location where = Location::here()) const;
  Gprs gprs(Regs values, Location where = Location::here()) const;

  /// These emit vector instructions, and may overwrite `scc`. They leave the waits and wait states
  /// to `inserts_waits`.
  Reg let(const Expr& value, std::string_view name = {}, Location where = Location::here());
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

  /// With a mask it narrows `exec`, skips a side that no lane takes, and overwrites `scc`.
  void if_(Gprs condition, const Body& then, const Body& otherwise = {},
           Location where = Location::here());
  /// `condition` emits the test, which runs before each turn. Lanes that fail it wait for the rest.
  void while_(const std::function<Gprs()>& condition, const Body& body,
              Location where = Location::here());

  /// With an expression, each lane goes its own way.
  void if_(const Expr& condition, const Body& then, const Body& otherwise = {},
           Location where = Location::here());
  void while_(const Expr& condition, const Body& body, Location where = Location::here());
  /// `for (i = first; i < end; i += step)`, with `i > end` for a negative step. `i` never wraps.
  void for_(const Expr& first, const Expr& end, const Expr& step,
            const std::function<void(Reg)>& body, Location where = Location::here());

 private:
  friend class ModuleBuilder;
  Builder(KernelState& state, const ModuleState& module) : state_(state), module_(module) {}

  KernelState& state_;
  const ModuleState& module_;
};

struct ModuleOptions {
  /// Puts in each `s_waitcnt` and `s_nop` that is missing, as late and as small as may be.
  bool inserts_waits = false;
  /// `.loc` lines that point at the C++.
  bool line_info = true;
  /// Without it, a missing wait or wait state is no error.
  bool checks_waits = true;
  /// 4, 5 or 6.
  int code_object_version = 5;
  /// Ends `.text` with 1 KiB of `s_nop 0`, as compilers do for the instruction prefetcher.
  bool pads_code = false;
};

class ModuleBuilder {
 public:
  /// gfx90a, gfx942 or gfx950, with any features, as in "gfx942:xnack-".
  explicit ModuleBuilder(std::string_view target, const ModuleOptions& options = {},
                         Location where = Location::here());

  using Body = std::function<void(Builder&)>;

  /// If any of these throws, the module is as it was. A kernel gives its signature.
  Signature kernel(std::string_view name, const Body& body, Location where = Location::here());
  Signature kernel(std::string_view name, const Placement& placement, const Body& body,
                   Location where = Location::here());
  /// It starts with no register allocated, and the convention of its calls is yours. With no name,
  /// a function or data has no symbol.
  void function(std::string_view name, const Placement& placement, const Body& body,
                Location where = Location::here());
  void data(std::string_view name, const Placement& placement, const std::vector<Data>& contents,
            Location where = Location::here());
  /// A symbol that stands for a number or an expression, or with none, one of another module.
  void declare(std::string_view name, const Placement& placement, std::optional<Value> value = {},
               Location where = Location::here());
  /// As a kernel's, for a key such as "amdhsa.printf".
  void metadata(std::string_view key, std::string_view yaml, Location where = Location::here());

  /// In canonical layout.
  std::string text() const;

 private:
  std::shared_ptr<ModuleState> state_;
};

/// One kernel in a module of its own, with the signature that its declarations have made. The
/// module has `inserts_waits` and `pads_code`.
warpsmith::Program build_program(const std::string& name, std::string_view target,
                                 const ModuleBuilder::Body& body,
                                 Location where = Location::here());

}  // namespace warpsmith::amdgcn
