#include "interp/machine/machine.hpp"
#include "interp/ptx/symbols.hpp"

namespace warpsmith::interp {
namespace {

PlaceValue always(std::uint64_t value) {
  return [value](const ThreadPlace& /*at*/) {
    return value;
  };
}

LaneMask own_lane(const ThreadPlace& at) {
  return lane_bit(at.thread % warp_size);
}

PlaceValue special_triple(std::string_view name, std::string_view component) {
  using Triple = Dim3 (*)(const ThreadPlace&);
  static const std::map<std::string_view, Triple> triples = {
      {"%tid", [](const ThreadPlace& at) { return unflatten(at.thread, at.config->block); }},
      {"%ntid", [](const ThreadPlace& at) { return at.config->block; }},
      {"%ctaid", [](const ThreadPlace& at) { return at.block(); }},
      {"%nctaid", [](const ThreadPlace& at) { return at.config->grid; }},
      {"%clusterid", [](const ThreadPlace& at) { return at.cluster; }},
      {"%nclusterid", [](const ThreadPlace& at) { return clusters_in(*at.config); }},
      {"%cluster_ctaid",
       [](const ThreadPlace& at) { return unflatten(at.rank, at.config->cluster); }},
      {"%cluster_nctaid", [](const ThreadPlace& at) { return at.config->cluster; }}};
  static const std::map<std::string_view, std::uint32_t Dim3::*> components = {
      {".x", &Dim3::x}, {".y", &Dim3::y}, {".z", &Dim3::z}};
  if (triples.contains(name) && component == ".w") {
    return always(0);
  }
  if (!triples.contains(name) || !components.contains(component)) {
    return nullptr;
  }
  return [triple = triples.at(name), member = components.at(component)](const ThreadPlace& at) {
    return triple(at).*member;
  };
}

}  // namespace

PlaceValue special_register(std::string_view name, const Program& program) {
  if (const std::size_t dot = name.find('.'); dot != std::string_view::npos) {
    return special_triple(name.substr(0, dot), name.substr(dot));
  }
  if (name == "%total_smem_size" || name == "%aggr_smem_size") {
    const std::uint32_t reserved = name == "%aggr_smem_size" ? shared_base : 0;
    return [&program, reserved](const ThreadPlace& at) {
      return reserved + static_shared_bytes(program) + at.config->shared_bytes;
    };
  }
  // Cooperative groups find the workspace of a grid-wide barrier in %envreg1 and %envreg2.
  static const std::map<std::string_view, PlaceValue> singles = {
      {"WARP_SZ", always(warp_size)},
      {"%laneid", [](const ThreadPlace& at) { return at.thread % warp_size; }},
      {"%lanemask_eq", own_lane},
      {"%lanemask_lt", [](const ThreadPlace& at) { return own_lane(at) - 1; }},
      {"%lanemask_le", [](const ThreadPlace& at) { return 2 * own_lane(at) - 1; }},
      {"%lanemask_ge", [](const ThreadPlace& at) { return ~(own_lane(at) - 1); }},
      {"%lanemask_gt", [](const ThreadPlace& at) { return ~(2 * own_lane(at) - 1); }},
      {"%warpid", [](const ThreadPlace& at) { return at.thread / warp_size; }},
      {"%nwarpid", [](const ThreadPlace& at) { return at.limits->resident_threads / warp_size; }},
      {"%smid", [](const ThreadPlace& at) { return at.flat_block() % at.limits->multiprocessors; }},
      {"%nsmid", [](const ThreadPlace& at) { return at.limits->multiprocessors; }},
      {"%gridid", always(1)},
      {"%is_explicit_cluster",
       [](const ThreadPlace& at) { return at.config->cluster.volume() > 1; }},
      {"%cluster_ctarank", [](const ThreadPlace& at) { return at.rank; }},
      {"%cluster_nctarank", [](const ThreadPlace& at) { return at.config->cluster.volume(); }},
      {"%envreg1", [](const ThreadPlace& at) { return at.workspace >> 32U; }},
      {"%envreg2", [](const ThreadPlace& at) { return static_cast<std::uint32_t>(at.workspace); }},
      {"%reserved_smem_offset_begin", always(0)},
      {"%reserved_smem_offset_0", always(0)},
      {"%reserved_smem_offset_1", always(64)},
      {"%reserved_smem_offset_end", always(shared_base)},
      {"%reserved_smem_offset_cap", always(shared_base)},
      {"%dynamic_smem_size", [](const ThreadPlace& at) { return at.config->shared_bytes; }}};
  return singles.contains(name) ? singles.at(name) : nullptr;
}

}  // namespace warpsmith::interp
