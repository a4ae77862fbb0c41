// A persistent, warp-specialized attention kernel. The first warpgroup loads with TMA, and each of
// the others computes 64 queries of the block's tile.
#include "attention/kernel.hpp"

#include "attention/consumer.hpp"
#include "attention/output_store.hpp"
#include "attention/signature.hpp"
#include "common/hopper_parts.hpp"

namespace warpsmith::kernels::attention_sm90 {
namespace {

// A multiprocessor has 65,536 registers. The producers give up what the accumulators need.
struct RegisterShares {
  int producer;
  int consumer;
};

RegisterShares register_shares(const Variant& variant) {
  return variant.consumers() == 2 ? RegisterShares{40, 232} : RegisterShares{32, 160};
}

}  // namespace

void build(ptx::Builder& k, const Variant& variant) {
  k.signature() = signature_of(variant);
  k.maxntid(k.signature().block);
  k.minnctapersm(1);
  if (variant.cluster_blocks() > 1) {
    k.reqnctapercluster({static_cast<std::uint32_t>(variant.cluster_blocks())});
  }
  const auto map = [&](const char* tensor, int rows) {
    const std::vector<std::uint32_t> box = {1, 1, static_cast<std::uint32_t>(rows), panel_columns};
    return ptx::tensor_map_param(k, tensor, {tensor, box, swizzle});
  };
  const int loaded_keys = variant.chunk_keys() / variant.cluster_blocks();
  const Reg q_map = map("q", variant.tile_queries());
  const Reg k_map = map("k", loaded_keys);
  const Reg v_map = map("v", loaded_keys);
  const Reg out_map = map("out", warp_queries);
  const Sizes sizes = {.batch = k.load_param(u32, "batch", symbol("batch")),
                       .heads = k.load_param(u32, "heads", symbol("heads")),
                       .group = k.load_param(u32, "group", symbol("heads") / symbol("kv_heads")),
                       .queries = k.load_param(u32, "queries", symbol("queries")),
                       .keys = k.load_param(u32, "keys", symbol("keys"))};
  const Scale scale = split_scale(k, k.load_param(f32, "scale"));
  const Reg warp = uniform_warp_index(k);
  const Schedule schedule(k, variant, sizes);
  const Variable staging = OutputStore::allocate(k, variant);
  const Pipelines pipelines(k, variant, q_map, k_map, v_map);

  k.if_(ptx::tid.x == 0, [&] {
    pipelines.init(variant.consumer_warps());
    k << ptx::prefetch.tensormap(mem(out_map));
    k << ptx::fence.mbarrier_init.release.cluster();
  });
  wait_for_barrier_setup(k, variant.cluster_blocks() > 1);
  if (variant.config.dependent_launch) {
    // Everything before this point overlaps the end of the previous kernel.
    k << ptx::griddepcontrol.wait();
    k << ptx::griddepcontrol.launch_dependents();
  }

  const RegisterShares registers = register_shares(variant);
  k.if_(
      warp / 4 == 0,
      [&] {
        k.comment("Producers");
        k << ptx::setmaxnreg.dec.sync.aligned.u32(registers.producer);
        pipelines.produce(warp, schedule, sizes.group);
      },
      [&] {
        k.comment("Consumers");
        k << ptx::setmaxnreg.inc.sync.aligned.u32(registers.consumer);
        consume(k, variant, pipelines, {k.let(warp - 4), sizes.keys, scale, out_map, staging});
      });
  k << ptx::ret();
}

}  // namespace warpsmith::kernels::attention_sm90
