#include "warpsmith/kernels/vector_add.hpp"

#include <array>

#include "common.hpp"
#include "gfx_parts.hpp"

namespace warpsmith::kernels {
namespace {

constexpr std::uint32_t threads = 256;

void build_amdgcn(amdgcn::Builder& k, Signature& /*signature*/) {
  using namespace amdgcn;
  const std::array pointers = {k.load_pointer("x"), k.load_pointer("y"), k.load_pointer("sum")};
  const Gprs n = k.load_argument(u32, "n");
  const Gprs i = k.vgprs(1, "i");
  k << v_lshl_add_u32(i, k.workgroup_id(0), 8, k.thread_ids());
  k << v_cmp_gt_u32(vcc, n, i);
  k.if_(vcc, [&] {
    const Gprs addresses = k.vgprs(6, "addresses");
    const Gprs terms = k.vgprs(2, "terms");
    for (const int j : {0, 1, 2}) {
      k << v_mad_u64_u32(addresses.slice(2 * j, 2), vcc, i, 4, pointers.at(j));
    }
    k << global_load_dword(terms[0], addresses.slice(0, 2), off);
    k << global_load_dword(terms[1], addresses.slice(2, 2), off);
    k << v_add_f32(terms[0], terms[0], terms[1]);
    k << global_store_dword(addresses.slice(4, 2), terms[0], off);
  });
}

void build_ptx(ptx::Builder& k) {
  const std::array pointers = {k.load_param(u64, "x"), k.load_param(u64, "y"),
                               k.load_param(u64, "sum")};
  const Reg n = k.load_param(u32, "n");
  const Reg i = k.let(ptx::ctaid.x * threads + ptx::tid.x, "i");
  k.if_(i < n, [&] {
    const Regs terms = k.regs(f32, 2, "terms");
    for (const Reg& pointer : pointers) {
      k << ptx::mad.wide.u32(pointer, i, 4, pointer);
    }
    k << ptx::ld.global.f32(terms[0], mem(pointers[0]));
    k << ptx::ld.global.f32(terms[1], mem(pointers[1]));
    k << ptx::st.global.f32(mem(pointers[2]), k.let(terms[0] + terms[1]));
  });
}

Program build(const std::string& target) {
  const Expr n = symbol("n");
  const Signature signature = {.tensors = {{"x", Direction::input, f32, {n}},
                                           {"y", Direction::input, f32, {n}},
                                           {.name = "sum",
                                            .direction = Direction::output,
                                            .shape = {n},
                                            .may_be = {"x", "y"}}},
                               .requirements = {{n <= max_size, "the kernel counts in 31 bits"}},
                               .parameters = {pass::Pointer{"x"}, pass::Pointer{"y"},
                                              pass::Pointer{"sum"}, pass::Value{u32, n}},
                               .grid = {ceil_div(n, threads), 1, 1},
                               .block = {threads}};
  if (is_gfx(target)) {
    return gfx::build_program("vector_add", target, signature, build_amdgcn);
  }
  ptx::ModuleBuilder module = new_module(target);
  module.kernel("vector_add", build_ptx);
  return {ptx::emit(module.ir()), "vector_add", signature};
}

}  // namespace

Plan plan_vector_add(const DeviceInfo& device, Type dtype) {
  if (dtype != f32) {
    refuse("vector_add", "the type must be f32");
  }
  return {"vector_add", [target = device.target] { return build(target); }};
}

void vector_add(const Stream& stream, const Tensor& x, const Tensor& y, const Tensor& sum) {
  const Device& device = stream.device();
  device.load(plan_vector_add(device.info(), x.dtype)).launch(stream, {x, y, sum});
}

}  // namespace warpsmith::kernels
