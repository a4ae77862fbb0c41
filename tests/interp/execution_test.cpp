// What the recorded cases leave out.
#include <bit>

#include "interp/snippets.hpp"

namespace warpsmith::test {
namespace {

using Words = std::vector<std::uint32_t>;

Words first_words(const std::string& body, std::size_t count,
                  const Launch& launch = {.threads = 1}) {
  Words words = run_body(body, launch);
  words.resize(count);
  return words;
}

TEST_CASE("vector and 128-bit registers move whole or in parts") {
  CHECK(first_words(".reg .v4 .u32 v; mov.v4.u32 v, {1, 2, 3, 4}; add.u32 v.y, v.x, v.w; "
                    "st.global.v4.u32 [out], v;",
                    4) == Words{1, 5, 3, 4});
  CHECK(
      first_words(
          ".reg .b128 x, y, z; mov.b64 w, 0x200000001; mov.b128 x, {w, w}; ld.global.b128 y, [out];"
          "atom.global.cas.b128 z, [out], y, x; atom.global.cas.b128 z, [out], y, y; "
          "st.global.b128 [out+16], z;",
          8) == Words{1, 2, 1, 2, 1, 2, 1, 2});
}

TEST_CASE("module variables have their initial values and last between launches") {
  const Launch launch = {
      .threads = 1,
      .functions =
          ".global .u32 g[3] = {4, 5}; .const .f32 c = 1.5; .global .u64 to_g = generic(g) + 4;"};
  CHECK(first_words("ld.global.u64 w, [to_g]; ld.u32 r, [w]; ld.global.u32 s, g[2]; ld.const.b32 "
                    "t, [c]; st.global.v4.u32 [out], {r, s, t, b};",
                    3, launch) == Words{5, 0, 0x3FC00000});

  const Device device = Device::cpu();
  const Buffer out = device.upload(Words(16));
  const LoadedModule module = device.load(
      module_with("atom.global.add.u32 r, [g], 1; st.global.u32 [out], r;", launch.functions));
  for (int i = 0; i < 3; ++i) {
    device.create_stream().launch(module.function("k"), {}, {out.data()});
  }
  CHECK(out.download<std::uint32_t>().at(0) == 6);
}

TEST_CASE("lanes meet at different copies of a shuffle") {
  CHECK(first_words("mad.wide.u32 out, t, 4, out; setp.eq.u32 q, t, 0; @q bra other;"
                    "shfl.sync.bfly.b32 r, 10, 1, 31, 3; st.u32 [out], r; ret;"
                    "other: shfl.sync.bfly.b32 s, 20, 1, 31, 3; st.u32 [out], s;",
                    2, {.threads = 2}) == Words{10, 20});
}

TEST_CASE("printf and the heap and assertions work") {
  std::string printed;
  Launch launch = {
      .threads = 2,
      .functions = R"(.extern .func (.param .b32 n) vprintf(.param .b64 f, .param .b64 a);
      .extern .func (.param .b64 p) malloc(.param .b64 n); .extern .func free(.param .b64 p);
      .extern .func __assertfail(.param .b64 m, .param .b64 f, .param .b32 l, .param .b64 n, .param .b64 c);
      .global .b8 format[] = {37, 51, 100, 32, 37, 46, 49, 102, 10, 0}; .global .b8 word[] = {104, 105, 0};)"};
  launch.options.print = [&](std::string_view text) {
    printed += text;
  };
  run_body(
      ".reg .b64 text; call (w), malloc, (16); st.u32 [w], t; st.f64 [w+8], 2.5; mov.u64 text, "
      "format;"
      "call (r), vprintf, (text, w); call free, (w);",
      launch);
  CHECK(printed == "  0 2.5\n  1 2.5\n");
  CHECK(has(finding_in("call (w), malloc, (16); call free, (w); st.u32 [w], t;", launch),
            "[use-after-free]"));
  CHECK(has(finding_in("mov.u64 w, word; call __assertfail, (w, w, 7, w, 1);", launch), "hi:7"));
}

TEST_CASE("a remote store or reduction completes its bytes") {
  CHECK(first_words("mbarrier.init.shared.b64 [smem], 1; mbarrier.arrive.expect_tx.shared.b64 _, "
                    "[smem], 8; st.shared.u32 [smem+12], 30;"
                    "barrier.cluster.arrive; barrier.cluster.wait; xor.b32 r, b, 1; "
                    "mapa.shared::cluster.u32 r, smem, r;"
                    "st.async.shared::cluster.mbarrier::complete_tx::bytes.u32 [r+8], b, [r];"
                    "red.async.relaxed.cluster.shared::cluster.mbarrier::complete_tx::bytes.add."
                    "u32 [r+12], b, [r];"
                    "again: mbarrier.try_wait.parity.shared.b64 q, [smem], 0; @!q bra again;"
                    "ld.shared.u64 w, [smem+8]; mad.wide.u32 out, b, 8, out; st.u64 [out], w;",
                    4, {.threads = 1, .blocks = 2, .cluster = 2}) == Words{1, 31, 0, 30});
}

TEST_CASE("a kernel may make its own tensor map") {
  const Launch launch = {
      .threads = 1,
      .functions = ".shared .align 128 .b8 map[128], tile[16]; .global .align 128 .b8 made[128];"};
  std::string body = "st.global.v4.u32 [out+16], {5, 6, 7, 8}; fence.proxy.async.global;";
  for (int offset = 0; offset < 128; offset += 8) {
    body += "st.shared.u64 [map+" + std::to_string(offset) + "], 0;";
  }
  body +=
      "tensormap.replace.tile.global_address.shared::cta.b1024.b64 [map], out;"
      "tensormap.replace.tile.rank.shared::cta.b1024.b32 [map], 0;"
      "tensormap.replace.tile.elemtype.shared::cta.b1024.b32 [map], 2;"
      "tensormap.replace.tile.box_dim.shared::cta.b1024.b32 [map], 0, 4;"
      "tensormap.replace.tile.global_dim.shared::cta.b1024.b32 [map], 0, 7; mov.u64 w, made;"
      "tensormap.cp_fenceproxy.global.shared::cta.tensormap::generic.release.gpu.sync.aligned [w], "
      "[map], 128;"
      "fence.proxy.tensormap::generic.acquire.gpu [w], 128;"
      "mbarrier.init.shared.b64 [smem], 1; mbarrier.arrive.expect_tx.shared.b64 _, [smem], 16;"
      "cp.async.bulk.tensor.1d.shared::cluster.global.mbarrier::complete_tx::bytes [tile], [w, "
      "{4}], [smem];"
      "again: mbarrier.try_wait.parity.shared.b64 q, [smem], 0; @!q bra again;"
      "ld.shared.v4.u32 {r, s, t, b}, [tile]; st.global.v4.u32 [out], {r, s, t, b};";
  CHECK(first_words(body, 4, launch) == Words{5, 6, 7, 0});
}

// Eight products of 1.5 * 2^-26 come to 1.5 units in the last place of 1, and each is cut to 0.
TEST_CASE("tensor cores may truncate as an H100's do") {
  const std::string body =
      ".reg .f32 d<4>; mov.b32 r, 0x39003900; mov.b32 s, 0x39403940; mov.f32 d0, 1.0;"
      "mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32 {d0, d1, d2, d3}, {r, r, 0, 0}, {s, s}, "
      "{d0, d0, d0, d0};"
      "st.global.f32 [out], d0;";
  CHECK(run_body(body, {.threads = 32}).at(0) == 0x3F800002);
  CHECK(run_body(body, {.threads = 32, .options = {.tensor_core_rounding = true}}).at(0) ==
        0x3F800000);
}

}  // namespace
}  // namespace warpsmith::test
