#include "formats/launch_case.hpp"

#include <algorithm>

#include "harness/harness.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::test {
namespace {

namespace fs = std::filesystem;

std::vector<fs::path> cases_in(const std::string& folder) {
  return files_under(source_path("tests/data/" + folder), ".json");
}

TEST_ON_EVERY_HOPPER(study, "the study kernels give their recorded outputs") {
  REQUIRE(cases_in("study").size() == 5);
  for (const fs::path& path : cases_in("study")) {
    INFO(path);
    CHECK(run_launch_case(read_launch_case(path), device) == 1);
  }
}

void check_cases(const std::string& folder, std::size_t count, const CpuOptions& options,
                 const WarningHandler& warn = {}) {
  REQUIRE(cases_in(folder).size() == count);
  const Device device = Device::cpu(options, {.warn = warn});
  for (const fs::path& path : cases_in(folder)) {
    INFO(path << " with seed " << options.seed);
    CHECK(run_launch_case(read_launch_case(path), device) > 0);
  }
}

TEST_CASE("the CPU device gives what an H100 gave under any schedule") {
  for (const std::uint64_t seed : {0, 1, 2}) {
    check_cases("h100", 160, {.seed = seed, .tensor_core_rounding = seed == 2});
    check_cases("study", 5, {.seed = seed});
  }
}

TEST_CASE("programs from nvcc and Triton match the host under any schedule") {
  for (const std::uint64_t seed : {0, 1, 2}) {
    check_cases("programs", 23, {.seed = seed});
  }
}

TEST_CASE("Triton's Blackwell kernels match NumPy under any schedule", "[tcgen05]") {
  for (const std::uint64_t seed : {0, 1, 2}) {
    check_cases("blackwell/good", 12, {.seed = seed, .threads = static_cast<unsigned>(seed) + 1},
                [](const Diagnostic& warning) { FAIL_CHECK(to_string(warning)); });
  }
}

TEST_CASE("a GPU gives the recorded outputs", "[gpu][hardware]") {
  NEEDS_HOPPER();
  const Device device = Device::cuda();
  for (const char* folder : {"h100", "programs"}) {
    for (const fs::path& path : cases_in(folder)) {
      INFO(path);
      CHECK(run_launch_case(read_launch_case(path), device) > 0);
    }
  }
}

void check_faults(const std::string& folder, std::size_t count) {
  REQUIRE(cases_in(folder).size() == count);
  for (const fs::path& path : cases_in(folder)) {
    const std::string kinds = read_file(path.parent_path() / "finding.txt");
    for (const std::uint64_t seed : {0, 1, 2}) {
      const Diagnostic finding =
          error_of([&] { run_launch_case(read_launch_case(path), Device::cpu({.seed = seed})); });
      INFO(to_string(finding));
      CHECK(std::ranges::count(split(trim(kinds), '|'), to_string(finding.kind)) == 1);
      CHECK(!has(finding.message, "still running"));
      CHECK(finding.line > 0);
    }
  }
}

TEST_CASE("faulty study kernels get their finding") {
  check_faults("faults", 7);
}

TEST_CASE("faulty Blackwell kernels get their finding", "[tcgen05]") {
  check_faults("blackwell/faults", 3);
}

// A case whose kernel stores its second parameter, with a part of its launch.json replaced.
int run_edited(const std::string& from, const std::string& to) {
  std::string launch = R"({"kernel": "k", "grid": [1, 1, 1], "block": [1],
    "buffers": {"out": {"bytes": 4, "fill": 205, "expect": "out.bin", "dtype": "f32"}},
    "args": [{"buffer": "out"}, {"f32": 2.0}]})";
  launch.replace(launch.find(from), from.size(), to);
  const TempFolder folder;
  folder.write("launch.json", launch);
  folder.write("out.bin", std::string_view("\0\0\0\x40", 4));
  folder.write("kernel.ptx",
               ".entry k(.param .u64 p, .param .f32 x) { .reg .b64 a; .reg .b32 v;"
               "ld.param.u64 a, [p]; ld.param.f32 v, [x]; st.global.b32 [a], v; }");
  return run_launch_case(read_launch_case(folder.path()), Device::cpu());
}

std::string error_after(const std::string& from, const std::string& to) {
  return to_string(error_of([&] { run_edited(from, to); }));
}

TEST_CASE("a case may have a byte order mark and CRLF and a version") {
  CHECK(run_edited("{", "\xEF\xBB\xBF{\r\n\"version\": 1,\r\n") == 1);
  CHECK(run_edited("out.bin", "OUT.BIN") == 1);
}

TEST_CASE("outputs are compared exactly or within the tolerance") {
  CHECK(has(error_after("2.0", "2.001"),
            "buffer 'out' differs in 1 of 1 elements; at index 0 it is 2.00"));
  const std::string tail = "}},\n    \"args\": [{\"buffer\": \"out\"}, {\"f32\": 2.0";
  const std::string nearly = R"(}}, "args": [{"buffer": "out"}, {"f32": 2.001)";
  CHECK(run_edited(tail, R"(, "rtol": 0.001)" + nearly) == 1);
  CHECK(has(error_after(tail, R"(, "atol": 0.0001)" + nearly), "[mismatch]"));
}

std::uint64_t bits_of_argument(const std::string& argument) {
  const TempFolder folder;
  folder.write("kernel.ptx", "");
  folder.write("launch.json", R"({"kernel": "k", "grid": [1], "block": [1], "buffers": {},
                                  "args": [{)" +
                                  argument + "}]}");
  const LaunchCase launch = read_launch_case(folder.path());
  return std::get<LaunchCase::ScalarArgument>(launch.arguments.at(0).members.at(0).second).bits;
}

TEST_CASE("an argument has the whole range of its type and no more") {
  const std::map<std::string, std::uint64_t> bits = {
      {R"("u64": 18446744073709551615)", ~std::uint64_t{0}},
      {R"("s64": -9223372036854775808)", std::uint64_t{1} << 63U},
      {R"("u8": -0)", 0},
      {R"("u32": 3.0)", 3},
      {R"("f16": 65504)", 0x7BFF},
      {R"("f32": 3.4028235e38)", 0x7F7F'FFFF},
      {R"("f32": 1e-45)", 1},
      {R"("f32": -0)", 0x8000'0000},
      {R"("bf16": "-inf")", 0xFF80}};
  for (const auto& [argument, wanted] : bits) {
    INFO(argument);
    CHECK(bits_of_argument(argument) == wanted);
  }
  for (const char* argument :
       {R"("u64": 18446744073709551616)", R"("u64": -1)", R"("s64": 9223372036854775808)",
        R"("s8": 128)", R"("u64": 9007199254740993.0)", R"("f16": 65520)", R"("f32": 1e39)",
        R"("f32": 1e-46)", R"("f32": "1")"}) {
    CHECK(has(error_of([&] { bits_of_argument(argument); }).message, " must be "));
  }
  CHECK(error_of([] { bits_of_argument(R"("f64": 1e999)"); }).line == 2);
}

// Runs a kernel whose one parameter is a struct, and whose body sees it as `args`.
void run_with_struct(int bytes, const std::string& body, const std::string& json) {
  const TempFolder folder;
  folder.write("kernel.ptx",
               ".version 8.7 .target sm_90a .address_size 64 .entry k(.param .align 8 .b8 args[" +
                   std::to_string(bytes) + "]) { .reg .b64 p; .reg .b32 r; .reg .pred q;" + body +
                   "}");
  folder.write("seven.bin", std::string("\7\0\0\0", 4));
  folder.write("launch.json", R"({"kernel": "k", "grid": [1], "block": [1], )" + json + "}");
  const int compared = run_launch_case(folder.path(), Device::cpu());
  CHECK(compared == 1);
}

TEST_CASE("a struct argument has the layout that C gives it") {
  run_with_struct(32, "ld.param.u64 p, [args+8]; ld.param.u16 r, [args+24]; st.u32 [p], r;",
                  R"("buffers": {"out": {"bytes": 4, "expect": "seven.bin"}},
                     "args": [{"struct": [{"u8": 1}, {"struct": [{"buffer": "out"}, {"u8": 2}]},
                                          {"u16": 7}]}])");
}

TEST_CASE("a buffer can hold tensor maps") {
  const std::string body =
      ".shared .align 128 .b32 tile[4]; .shared .b64 full; ld.param.u64 p, [args];"
      "add.u64 p, p, 128; mbarrier.init.shared.b64 [full], 1;"
      "mbarrier.arrive.expect_tx.shared.b64 _, [full], 16;"
      "cp.async.bulk.tensor.1d.shared::cluster.global.mbarrier::complete_tx::bytes [tile], "
      "[p, {0}], [full]; again: mbarrier.try_wait.parity.shared.b64 q, [full], 0; @!q bra again;"
      "ld.shared.u32 r, [tile]; ld.param.u64 p, [args+8]; st.u32 [p], r;";
  const auto json_with = [](const std::string& bytes) {
    return R"("args": [{"struct": [{"buffer": "maps"}, {"buffer": "out"}]}],
              "buffers": {"in": {"file": "seven.bin"}, "out": {"bytes": 4, "expect": "seven.bin"},
              "maps": {"tensor_maps": [{"buffer": "out", "dtype": "tf32", "dims": [1], "box": [4]},
                                       {"buffer": "in", "dtype": "u32", "dims": [1], "box": [4]}],
                       "bytes": )" +
           bytes + "}}";
  };
  run_with_struct(16, body, json_with("256"));
  CHECK(has(error_of([&] { run_with_struct(16, body, json_with("255")); }).message, "takes 128"));
}

TEST_CASE("a case can have Blackwell's types and swizzles") {
  const TempFolder folder;
  folder.write("kernel.ptx", "");
  folder.write("scales.bin", "abcd");
  folder.write("launch.json", R"({"kernel": "k", "grid": [1], "block": [1], "args": [], "buffers": {
      "scales": {"bytes": 4, "expect": "scales.bin", "dtype": "ue8m0", "rtol": 0.5},
      "maps": {"bytes": 256, "tensor_maps": [
          {"buffer": "scales", "dtype": "e4m3", "dims": [4], "box": [16]},
          {"buffer": "scales", "dtype": "b6x16_p32", "dims": [128], "box": [128],
           "swizzle": "128B", "swizzle_atom": "64B"}]}}})");
  const LaunchCase launch = read_launch_case(folder.path());
  CHECK(launch.buffers.at("scales").expectation->dtype == ue8m0);
  const auto& maps = launch.buffers.at("maps").tensor_maps;
  CHECK(maps.at(0).spec.dtype == u8);
  CHECK(maps.at(1).spec.sub_byte == SubByte::b6x16_p32);
  CHECK(maps.at(1).spec.atom == SwizzleAtom::bytes64);
}

TEST_CASE("a dependent case waits before it reads what the previous launch wrote") {
  const std::string read = "ld.param.u64 p, [args]; ld.u32 r, [p];";
  const std::string write = "ld.param.u64 p, [args+8]; st.u32 [p], r;";
  const std::string json =
      R"("dependent": true, "args": [{"struct": [{"buffer": "in"}, {"buffer": "out"}]}],
         "buffers": {"in": {"file": "seven.bin", "written_by_previous": true},
                     "out": {"bytes": 4, "expect": "seven.bin"}})";
  run_with_struct(16, "griddepcontrol.wait;" + read + write, json);
  CHECK(error_of([&] { run_with_struct(16, read + "griddepcontrol.wait;" + write, json); }).kind ==
        "race");
}

TEST_CASE("a wrong launch.json names its fault") {
  CHECK(has(error_after("[1],", "[1]"), "launch.json:2:"));
  CHECK(has(error_after("{", R"({"version": 2, "new": 0, )"), "format version 2"));
  CHECK(has(error_after("{", R"({"grid": [2], )"), R"(the key "grid" appears twice)"));
  CHECK(has(error_after("205", std::string(100'000, '[')), "nests deeper than 32 levels [limit]"));
  CHECK(
      has(error_after(R"("expect": "out.bin")", R"("atol": 1)"), R"(tolerance, but no "expect")"));
  CHECK(has(error_after("expect", "expected"), "did you mean 'expect'?"));
  CHECK(has(error_after(R"("block": [1],)", ""), R"(needs "block")"));
  CHECK(has(error_after("[1, 1, 1]", "[1, -1, 1]"),
            "grid[1] must be an integer that fits in u32, but is -1"));
  CHECK(has(error_after("[1, 1, 1]", "[0]"), "the grid is (0, 1, 1)"));
  CHECK(has(error_after("205", "256"), "buffers.out.fill must be an integer that fits in u8"));
  CHECK(has(error_after("out.bin", "gone.bin"), "gone.bin"));
  CHECK(has(error_after(R"("bytes": 4)", R"("bytes": 8)"), "has 8 bytes, but"));
  CHECK(
      has(error_after(R"("buffer": "out")", R"("buffer": "in")"), R"(args[0].buffer names "in")"));
  CHECK(has(error_after(R"("f32": 2.0)", R"("u32": 2.5)"), "args[1].u32 must be an integer"));
  CHECK(has(error_after(R"("f32": 2.0)", R"("f64": 2.0)"), "parameter 2 (x) has 4 bytes"));
  CHECK(has(error_after(R"("k")", R"("other")"), "no kernel named 'other'; it has k"));
}

}  // namespace
}  // namespace warpsmith::test
