// Tensor maps, and the descriptors of the wgmma that reads what they copy.
#include <fmt/core.h>

#include "interp/snippets.hpp"

namespace warpsmith::test {
namespace {

// Runs a body that sees a tensor map in global memory at `out`, and a tile at `s`.
struct MapKernel {
  explicit MapKernel(TensorMapSpec spec, const std::vector<float>& data = std::vector<float>(8192))
      : source(device.upload(data)) {
    spec.base = source.data();
    map.write(device.encode(spec).bytes);
  }

  std::string findings(const std::string& body, std::uint32_t threads) {
    found.clear();
    const std::string text = module_with(
        by_thread(0, "mbarrier.init.shared.b64 [smem], 1") + "bar.sync 0; mov.u32 s, tile;" + body,
        ".shared .align 1024 .b8 tile[16384];");
    try {
      device.create_stream().launch(device.load(text).function("k"), {.block = {threads}},
                                    {map.data()});
    } catch (const KernelFault& fault) {
      found += fault.what();
    }
    return found;
  }

  std::string found;
  Device device =
      Device::cpu({}, {.warn = [this](const Diagnostic& warning) { found += to_string(warning); }});
  Buffer source;
  Buffer map = device.allocate(sizeof(TensorMap));
};

std::string start_load(int bytes) {
  return by_thread(0, fmt::format("mbarrier.arrive.expect_tx.shared.b64 _, [smem], {}", bytes)) +
         "@q cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes "
         "[s], [out, {0, 0}], [smem];";
}

constexpr const char* wait_for_load =
    "again: mbarrier.try_wait.parity.shared.b64 q, [smem], 0; @!q bra again;";

struct Fields {
  std::uint64_t start = 0;
  std::uint64_t leading = 16;
  std::uint64_t stride = 1024;
  std::uint64_t base_offset = 0;
  std::uint64_t swizzle = 1;

  std::uint64_t bits() const {
    return start / 16 | leading / 16 << 16U | stride / 16 << 32U | base_offset << 49U |
           swizzle << 62U;
  }
};

// Multiplies a tile of 64 x 64 by itself, with a right descriptor for A unless `change` alters it.
std::string product_with(Fields b, bool is_mn_major = false, const std::string& change = {}) {
  MapKernel kernel({nullptr, f16, 2, {64, 64}, {128}, {64, 64}, Swizzle::bytes128});
  return kernel.findings(
      start_load(8192) + wait_for_load +
          fmt::format(
              ".reg .b64 da, db; .reg .f32 d<8>; shr.u32 s, s, 4; cvt.u64.u32 w, s;"
              "add.u64 da, w, {}; add.u64 db, w, {}; {} wgmma.fence.sync.aligned;"
              "wgmma.mma_async.sync.aligned.m64n16k16.f32.f16.f16 {{d0, d1, d2, d3, d4, d5, "
              "d6, d7}}, da, db, 0, 1, 1, 0, {:d}; wgmma.commit_group.sync.aligned;"
              "wgmma.wait_group.sync.aligned 0;",
              Fields().bits(), b.bits(), change, is_mn_major),
      128);
}

TEST_CASE("a descriptor must agree with how TMA wrote its tile") {
  CHECK(product_with({}).empty());
  CHECK(product_with({.start = 2048}).empty());
  CHECK(product_with({.start = 2048 + 32}, true).empty());
  CHECK(has(product_with({.swizzle = 2}),
            "the descriptor of B has a 64-byte swizzle, but its tile has a 128-byte swizzle "
            "[layout]"));
  CHECK(has(product_with({.swizzle = 0}), "has no swizzle"));
  CHECK(has(product_with({.stride = 512}), "offset of 512, but 8 rows of its tile take 1024"));
  CHECK(has(product_with({.stride = 128}, true), "stride byte offset of 128"));
  CHECK(has(product_with({.start = 16}), "starts at byte 16 of row 0"));
  CHECK(has(product_with({.start = 128}), "starts at byte 0 of row 1"));
  CHECK(has(product_with({.start = 112}, true), "starts at byte 112 of row 0"));
  CHECK(has(product_with({.base_offset = 1}), "has a base offset of 1"));
  CHECK(has(product_with({.start = 32}), "warning: the descriptor of A starts 0 bytes into K"));
}

TEST_CASE("a tensor map that a kernel builds from zeros has the usual swizzle atom") {
  std::vector<float> data(256);
  data[32] = 7;
  MapKernel kernel({nullptr, u8, 2, {128, 8}, {128}, {128, 8}}, data);
  kernel.map.write(TensorMap().bytes);
  std::string body = fmt::format(
      "tensormap.replace.tile.global_address.global.b1024.b64 [out], {};"
      "tensormap.replace.tile.global_stride.global.b1024.b64 [out], 0, 128;",
      kernel.source.data());
  for (const auto& [field, value] : {std::pair("rank", "1"),
                                     {"elemtype", "0"},
                                     {"swizzle_mode", "3"},
                                     {"box_dim", "0, 128"},
                                     {"box_dim", "1, 8"},
                                     {"global_dim", "0, 128"},
                                     {"global_dim", "1, 8"}}) {
    body += fmt::format("tensormap.replace.tile.{}.global.b1024.b32 [out], {};", field, value);
  }
  body +=
      "fence.proxy.tensormap::generic.release.gpu;"
      "fence.proxy.tensormap::generic.acquire.gpu [out], 128;" +
      start_load(1024) + wait_for_load + "ld.shared.u32 r, [s+144]; st.u32 [out], r;";
  CHECK(kernel.findings(body, 1).empty());
  CHECK(kernel.map.download<float>()[0] == 7);
}

TEST_CASE("a descriptor must be the same in the whole warpgroup") {
  CHECK(has(product_with({}, false, by_thread(5, "add.u64 db, db, 64")), "in lane 0 [layout]"));
  CHECK(has(product_with({}, false, "setp.ge.u32 q, t, 64; @q add.u64 db, db, 64;"),
            "in another warp [layout]"));
}

TEST_CASE("a tensor map in global memory is fenced, and not rewritten in flight") {
  MapKernel kernel({nullptr, f32, 2, {4, 4}, {16}, {4, 4}});
  const std::string rewrite = "tensormap.replace.tile.global_dim.global.b1024.b32 [out], 1, 3;";
  const std::string release = "fence.proxy.tensormap::generic.release.gpu;";
  const std::string acquire = "fence.proxy.tensormap::generic.acquire.gpu [out], 128;";
  const std::string load = start_load(64) + wait_for_load;
  CHECK(kernel.findings(rewrite + release + acquire + load + rewrite, 1).empty());
  CHECK(has(kernel.findings(rewrite + acquire + load, 1), "error: this copy's read of the tensor"));
  CHECK(has(kernel.findings(rewrite + release + load, 1), "warning: this copy's read of the"));
  CHECK(has(kernel.findings(start_load(64) + rewrite + wait_for_load, 1), "[in-flight]"));
}

TEST_CASE("a tf32 tensor map rounds what it loads") {
  MapKernel kernel(
      {.dtype = f32, .rank = 2, .dims = {4, 1}, .strides = {16}, .box = {4, 1}, .is_tf32 = true},
      {1 + 0x1p-12F, 1 + 0x3p-12F, 1 + 0x1p-10F, -2});
  CHECK(kernel
            .findings(start_load(16) + wait_for_load +
                          "ld.shared.v4.u32 {r, s, t, b}, [s]; st.v4.u32 [out], {r, s, t, b};",
                      1)
            .empty());
  std::vector<float> loaded = kernel.map.download<float>();
  loaded.resize(4);
  CHECK(loaded == std::vector<float>{1, 1 + 0x1p-10F, 1 + 0x1p-10F, -2});
}

}  // namespace
}  // namespace warpsmith::test
