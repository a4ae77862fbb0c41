// One host thread and many give the same bits and the same findings.
#include <tuple>

#include "bench/workloads/host_data.hpp"
#include "interp/snippets.hpp"
#include "warpsmith/kernels/gemm.hpp"

namespace warpsmith::test {
namespace {

// Returns the buffer, the findings and what was printed.
auto outcome_of(const std::string& body, unsigned threads, std::uint64_t seed) {
  std::string text;
  const auto print = [&](std::string_view part) {
    text += part;
  };
  const Device device =
      Device::cpu({.seed = seed, .print = print, .threads = threads},
                  {.warn = [&](const Diagnostic& warning) { text += to_string(warning); }});
  const Buffer out = device.upload(std::vector<std::uint32_t>(1024, 3));
  const std::string functions =
      ".extern .func (.param .b32 n) vprintf(.param .b64 f, .param .b64 a);"
      ".global .b8 format[3] = {37, 100, 0};";
  try {
    device.create_stream().launch(
        device.load(module_with("mad.wide.u32 w, b, 4, out;" + body, functions)).function("k"),
        {.grid = {300}, .block = {1}}, {out.data()});
  } catch (const KernelFault& fault) {
    text += fault.what();
  }
  return std::pair(out.download<std::uint32_t>(), text);
}

TEST_CASE("the number of host threads changes no result and no finding") {
  const std::string body = GENERATE(
      std::string("ld.u32 r, [w]; mad.lo.u32 r, r, b, 1; st.u32 [w], r;"),
      // Each block races with its neighbours.
      std::string("ld.u32 r, [w]; mad.lo.u32 r, r, 3, b; st.u32 [w+4], r;"),
      std::string("ld.u32 r, [w+40]; add.u32 r, r, b; st.u32 [w], r;"),
      std::string("st.u32 [w], b; ld.u32 r, [w]; st.u32 [w+2048], r; st.u32 [out+4000], 1;"),
      std::string("atom.add.u32 r, [out+4000], 1; st.u32 [w], r;"),
      "st.u32 [w], b;" + by_block(77, "ld.u32 r, [w+4]") + by_block(200, "trap"),
      by_block(5, "bra late") + "st.release.gpu.u32 [w], 9; ret; late: ld.acquire.gpu.u32 r, " +
          "[out+1000]; setp.ne.u32 q, r, 9; @q bra late; ld.u32 r, [out+1100]; st.u32 [w], r;",
      std::string(".reg .b64 f; mov.u64 f, format; st.u32 [w], b; rem.u32 r, b, 50;"
                  "setp.eq.u32 q, r, 0; @q call (r), vprintf, (f, w);"));
  for (const std::uint64_t seed : {0, 1, 6}) {
    INFO(body << "\nseed " << seed);
    const auto [bits, findings] = outcome_of(body, 1, seed);
    for (const unsigned threads : {2, 7}) {
      const auto [other_bits, other_findings] = outcome_of(body, threads, seed);
      CHECK(other_bits == bits);
      CHECK(other_findings == findings);
    }
  }
}

TEST_CASE("the number of host threads changes no bit of a GEMM") {
  const auto product = [](unsigned threads) {
    constexpr std::int64_t size = 512;
    const Device device = Device::cpu({.multiprocessors = 8, .seed = 3, .threads = threads});
    const Buffer a = bench::HostArray::random(bf16, size * size, 1).upload(device);
    const Buffer c = device.allocate(size * size * size_of(bf16));
    const Tensor square = a.tensor(bf16, {size, size});
    kernels::gemm(device.create_stream(), square, square, c.tensor(bf16, {size, size}));
    return c.download<std::uint16_t>();
  };
  CHECK((product(1) == product(3)));
}

TEST_CASE("a launch reports its progress") {
  std::vector<std::tuple<std::uint64_t, std::uint64_t>> seen;
  const auto note = [&](const LaunchProgress& progress) {
    CHECK(progress.kernel == "k");
    CHECK(progress.blocks == 3);
    seen.emplace_back(progress.finished_blocks, progress.instructions);
  };
  run_body("", {.blocks = 3, .options = {.threads = 1, .progress = note, .progress_seconds = 0}});
  CHECK(seen == decltype(seen){{0, 8}, {1, 16}, {2, 24}});
}

}  // namespace
}  // namespace warpsmith::test
