// Statistics, traces and seeds.
#include <set>

#include "interp/snippets.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::test {
namespace {

std::string printed_by(const std::string& body, Launch launch) {
  std::string printed;
  launch.options.print = [&](std::string_view text) {
    printed += text;
  };
  run_body(body, launch);
  return printed;
}

// The row of line 6, with one space between its columns.
std::string statistics_of(const std::string& setup, const std::string& instruction) {
  const Launch launch = {
      .threads = 32,
      .functions = ".shared .align 16 .b8 big[4096]; .global .align 128 .b8 far[4096];",
      .options = {.stats = true}};
  const std::string table = printed_by(setup + "\n" + instruction, launch);
  std::string row;
  for (const std::string_view line : split(table, '\n')) {
    for (const std::string_view column :
         split(line.find("k.ptx:6") == std::string_view::npos ? "" : line, ' ')) {
      row += column.empty() ? "" : std::string(column) + " ";
    }
  }
  return row;
}

TEST_CASE("statistics count bank conflicts and sectors by line") {
  const auto shared = [](int stride, const std::string& store) {
    return statistics_of("mad.lo.u32 r, t, " + std::to_string(stride) + ", big;", store);
  };
  CHECK(shared(4, "st.shared.u32 [r], 1;") == "1 32.0 1 0 k.ptx:6 st.shared.u32 ");
  CHECK(has(shared(0, "st.shared.u32 [r], 1;"), "32.0 1 0 "));
  CHECK(has(shared(8, "st.shared.u32 [r], 1;"), "32.0 1 1 "));
  CHECK(has(shared(128, "st.shared.u32 [r], 1;"), "32.0 1 31 "));
  CHECK(has(shared(16, "st.shared.v4.u32 [r], {t, t, t, t};"), "32.0 1 0 "));
  CHECK(has(shared(128, "stmatrix.sync.aligned.m8n8.x1.shared.b16 [r], {t};"), "32.0 1 7 "));
  CHECK(has(statistics_of("mad.wide.u32 w, t, 4, far;", "ld.global.u32 r, [w];"), "32.0 1 4.0 "));
  CHECK(has(statistics_of("mad.wide.u32 w, t, 64, far;", "ld.global.u32 r, [w];"), "32.0 1 32.0 "));
}

TEST_CASE("a trace follows one thread") {
  const Launch launch = {.blocks = 2, .options = {.trace = TracedThread{1, 33}}};
  const std::string trace =
      printed_by("add.u32 r, t, b;\nsetp.eq.u32 q, t, 0; @q neg.s32 r, r;", launch);
  CHECK(has(trace, "line 5: add.u32 t=33 b=1 -> r=34\n"));
  CHECK(!has(trace, "neg"));
  CHECK(has(finding_in("", {.options = {.trace = TracedThread{0, 64}}}), "cannot trace thread 64"));
}

TEST_CASE("a seed picks a schedule and keeps to it") {
  const auto order = [](std::uint64_t seed) {
    return run_body(
        "and.b32 r, t, 31; setp.ne.u32 q, r, 0; @q ret; atom.global.add.u32 r, [out], 1;"
        "mad.wide.u32 w, r, 4, out; st.global.u32 [w+4], t;",
        {.threads = 256, .options = {.seed = seed}});
  };
  CHECK(order(5) == order(5));
  CHECK(std::set{order(0), order(1), order(2), order(3)}.size() == 4);
}

}  // namespace
}  // namespace warpsmith::test
