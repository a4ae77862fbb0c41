// `bench`, `tune` and the demo, mostly on the stand-in driver.
#include <cmath>

#include <nlohmann/json.hpp>

#include "cli/running.hpp"
#include "embedding/fixtures.hpp"
#include "harness/texts.hpp"

namespace warpsmith::test {
namespace {

using Json = nlohmann::json;

struct Measured : CommandResult {
  Json json;
};

// `warpsmith ARGUMENTS --json FILE` on the stand-in.
Measured measured(Words environment, Words arguments) {
  const TempFolder folder;
  const std::string path = folder.write("out.json", "null");
  environment.emplace_back(stand_in);
  arguments.insert(arguments.end(), {"--json", path});
  const CommandResult result = run_with(environment, "warpsmith", arguments);
  UNSCOPED_INFO(result.out << result.err);
  return {result, Json::parse(read_file(path))};
}

std::size_t count_with(const Json& entries, const char* key, const Json& value) {
  return std::ranges::count_if(entries, [&](const Json& entry) { return entry.at(key) == value; });
}

TEST_CASE("emit prints each launch of a kernel, and compile bundles them all") {
  const CommandResult first = warpsmith({"emit", "rms_norm_backward", "--target=sm_80"});
  CHECK(has(first.out, ".entry rms_norm_backward"));
  CHECK(has(first.err, "the first of 2 launches"));
  CHECK(has(warpsmith({"emit", "rms_norm_backward", "--target=sm_80", "--launch=2"}).out,
            ".entry rms_norm_dweight"));
  check_failure({"emit", "softmax", "--target=sm_80", "--launch=2"}, 2, "softmax has 1 launch,");
  check_failure({"emit", "gemm_fp8", "--target=sm_90a", "--dtype=f16"}, 1, "must be e4m3");

  const TempFolder folder;
  const std::string path = folder.path() / "both.wsb";
  check_failure({"compile", "reduce", "--target=sm_80", "--ptx-only", "-o", path}, 2, "--ptx-only");
  NEEDS_TOOL("ptxas");
  REQUIRE(warpsmith({"compile", "rms_norm_backward", "--target=sm_80", "-o", path}).status == 0);
  const Bundle bundle = Bundle::read(path);
  CHECK(bundle.target() == "sm_80");
  REQUIRE(bundle.modules().size() == 2);
  CHECK(bundle.modules()[1].machine_code().substr(1, 3) == "ELF");
}

TEST_CASE("with no GPU bench times no kernel and says so") {
  const TempFolder folder;
  const std::string path = folder.write("out.json", "");
  const CommandResult result = warpsmith({"bench", "rms_norm", "--json", path});
  CHECK(result.status == 0);
  CHECK(has(result.out, "No GPU, so no kernel was timed"));
  const auto json = nlohmann::json::parse(read_file(path));
  CHECK(json.at("version") == 1);
  CHECK(json.at("device").is_null());
  CHECK(json.at("results").empty());
  CHECK(json.at("host").at(0).at("build_us") > 0);
}

// The stand-in's clock gives a launch 100 us, a cuBLAS call 125 and a copy 50.
TEST_CASE("bench verifies and then times beside the baseline") {
  const TempFolder folder;
  const std::string path = folder.write("out.json", "");
  for (const auto& [shape, baseline_us] :
       {std::pair{"130x264x72", 125}, std::pair{"16x4096", 50}}) {
    const CommandResult result =
        run_with({stand_in}, "warpsmith", {"bench", "--shape", shape, "--json", path});
    INFO(result.err);
    REQUIRE(result.status == 0);
    CHECK(has(result.err, "[1/1]"));
    CHECK(has(result.out, baseline_us == 125 ? "1.25x" : "0.50x"));
    const auto entry = nlohmann::json::parse(read_file(path)).at("results").at(0);
    CHECK(entry.at("verified") == true);
    CHECK(entry.at("dtype") == "bf16");
    CHECK(std::lround(entry.at("time_us").get<double>()) == 100);
    CHECK(std::lround(entry.at("baseline_us").get<double>()) == baseline_us);
  }
}

TEST_CASE("bench draws every kind of GEMM beside its baseline") {
  const TempFolder folder;
  const std::string path = folder.write("out.svg", "");
  const CommandResult result = run_with({stand_in}, "warpsmith",
                                        {"bench", "gemm_fp8", "gemm_fp8_promoted", "gemm_swiglu",
                                         "--shape", "64x256x512", "--svg", path});
  INFO(result.err);
  CHECK(result.status == 0);
  CHECK(has(read_file(path), ">gemm_fp8 e4m3 64x256x512</text>"));
  CHECK(has(read_file(path), ">1.25x cuBLASLt</text>"));
  const CommandResult grouped =
      run_with({stand_in}, "warpsmith", {"bench", "grouped_gemm", "--shape", "2x64x256x256"});
  CHECK(has(grouped.out, "see bench/against_pytorch.py"));
}

TEST_CASE("tune adds to a file of format 1 and bench follows it") {
  const TempFolder folder;
  const std::string path = folder.write("tuning.json", R"({"version": 1, "gemm": [
      {"device": "Stand-in GPU", "problem": "64x256x256 bf16 to bf16 kk", "tile_m": 64,
       "tile_n": 128, "multicast": 1, "splits": 4, "swapped": false}]})");
  const Measured tuned =
      measured({}, {"tune", "gemm", "--shape", "128x256x256", "--candidates", "2", "-o", path});
  CHECK(has(tuned.out, "100.0 us"));
  CHECK(has(tuned.out, "  2 of "));
  CHECK(Json::parse(read_file(path)).at("choices").size() == 2);
  const Measured followed =
      measured({}, {"bench", "gemm", "--shape", "64x256x256", "--tuning", path});
  CHECK(followed.status == 0);
  CHECK(has(followed.json.at("results").at(0).at("variant"), "64x128.split4"));
}

TEST_CASE("tune and bench verify and time the GEMMs of a B200") {
  const TempFolder folder;
  const std::string path = folder.path() / "tuning.json";
  const Measured tuned =
      measured({"STAND_IN_GPU=sm_100"},
               {"tune", "gemm", "--shape", "256x512x256", "--candidates", "3", "-o", path});
  CHECK(tuned.status == 0);
  CHECK(has(read_file(path), ".pair"));
  const Measured run = measured(
      {"STAND_IN_GPU=sm_100"},
      {"bench", "gemm", "gemm_swiglu", "gemm_fp8", "grouped_gemm", "--small", "--tuning", path});
  CHECK(run.status == 0);
  CHECK(count_with(run.json.at("results"), "verified", true) == 4);
  for (const Json& result : run.json.at("results")) {
    CHECK(has(result.at("variant"), ".tma_tma.sm_100a"));
  }
}

TEST_CASE("bench does not time a wrong result") {
  const TempFolder folder;
  const std::string path = folder.write("out.json", "");
  const CommandResult result = run_with({stand_in, "STAND_IN_DROPS_LAUNCHES=1"}, "warpsmith",
                                        {"bench", "gemm", "--shape", "8x8x8", "--json", path});
  CHECK(result.status == 1);
  CHECK(has(result.out, "WRONG, so not timed"));
  const auto entry = nlohmann::json::parse(read_file(path)).at("results").at(0);
  CHECK(entry.at("verified") == false);
  CHECK(entry.at("time_us").is_null());
}

TEST_CASE("the demo says which device it used") {
  const CommandResult result = run_with({no_gpu}, "warpsmith-demo", {});
  CHECK(result.status == 0);
  CHECK(has(result.out, "Device: cpu"));
  CHECK(has(result.out, "gemm bf16 300x520x200: verified"));
}

TEST_CASE("the demo tunes on a GPU that is not Hopper and names what it leaves out") {
  const CommandResult result =
      run_with({stand_in, "STAND_IN_GPU=sm_89"}, "warpsmith-demo", {"--small"});
  INFO(result.err);
  CHECK(result.status == 0);
  CHECK(has(result.out, "Device: cuda:0"));
  CHECK(has(result.out, "\ngemm                bf16  300x520x200 "));
  CHECK(has(result.out, "\nrms_norm            bf16  37x3000 "));
  CHECK(has(result.out, "Tuned rms_norm bf16 37x3000: "));
  CHECK(has(result.out, "Skipped gemm_fp8 e4m3"));
  CHECK(has(result.out, "Each result was verified"));
}

TEST_CASE("bench names the card and the versions of its driver and of cuBLAS") {
  const Json json = measured({"STAND_IN_CUDA_VERSION=12040"}, {"bench", "--list"}).json;
  CHECK(has(json.at("device"), "Stand-in"));
  CHECK(json.at("target") == "sm_90a");
  CHECK(json.at("driver") == "CUDA 12.4");
  CHECK(json.at("cublas") == "13.0.0");
  CHECK(json.at("results").empty());
  CHECK(json.at("skipped").empty());
}

TEST_CASE("prefill and decode shapes stand beside the suite") {
  const Json planned = measured({}, {"bench", "gemm", "--list"}).json.at("planned");
  CHECK(count_with(planned, "set", "suite") == 11);
  CHECK(count_with(planned, "set", "prefill") == 6);
  CHECK(count_with(planned, "set", "decode") == 8);
  CHECK(count_with(planned, "shape", {1280, 4096, 4096}) == 1);
  CHECK(count_with(planned, "shape", {1, 11008, 4096}) == 1);
}

TEST_CASE("on any GPU each problem is either planned or skipped with a reason") {
  const std::size_t all = measured({}, {"bench", "--list"}).json.at("planned").size();
  for (const auto& [gpu, device] : {std::pair{"sm_80", "cuda"}, std::pair{"sm_100", "cuda"},
                                    std::pair{"sm_120", "cuda"}, std::pair{"", "hip"}}) {
    const Json json =
        measured({std::string("STAND_IN_GPU=") + gpu}, {"bench", "--list", "--device", device})
            .json;
    CHECK(json.at("planned").size() + json.at("skipped").size() == all);
    CHECK(count_with(json.at("planned"), "kernel", "gemm") == 25);
    CHECK(count_with(json.at(json.at("target") == "sm_100a" ? "planned" : "skipped"), "kernel",
                     "gemm_fp8") == 2);
    CHECK(has(json.at("skipped").at(0).at("reason"), json.at("target").get<std::string>()));
  }
}

TEST_CASE("bench skips what the GPU cannot run unless it is named") {
  const Measured skipped =
      measured({"STAND_IN_GPU=sm_80"}, {"bench", "--dtype", "e4m3", "--shape", "16x16x16"});
  CHECK(skipped.status == 0);
  CHECK(has(skipped.out, "Skipped gemm_fp8 e4m3 16x16x16 (gemm: "));
  CHECK(skipped.json.at("results").empty());
  const Measured named = measured({"STAND_IN_GPU=sm_80"}, {"bench", "gemm_fp8"});
  CHECK(named.status == 1);
  CHECK(has(named.err, "needs sm_90a"));
}

TEST_CASE("bench keeps the results from before a fault") {
  const Measured run = measured({"STAND_IN_FAULTS_IN=softmax"},
                                {"bench", "rms_norm", "softmax", "--shape", "16x4096"});
  CHECK(run.status == 1);
  REQUIRE(run.json.at("results").size() == 1);
  CHECK(run.json.at("results").at(0).at("kernel") == "rms_norm");
}

// The stand-in aborts if a handle is made or used outside its stream's context.
TEST_CASE("both baselines run on the GPU that was chosen") {
  const Measured run =
      measured({}, {"bench", "gemm", "gemm_fp8", "--shape", "64x128x256", "--device", "cuda:1"});
  CHECK(run.status == 0);
  CHECK(count_with(run.json.at("results"), "baseline_us", nullptr) == 0);
}

TEST_CASE("every kind of GEMM is compared with the vendor's output") {
  const Measured run = measured({"STAND_IN_CUBLAS=wrong"},
                                {"bench", "gemm", "gemm_swiglu", "gemm_fp8", "gemm_fp8_promoted",
                                 "gemm_fp8_blockwise", "tiled_gemm", "--shape", "16x32x64"});
  CHECK(run.status == 1);
  CHECK(count_with(run.json.at("results"), "verified", false) == 6);
  CHECK(has(run.json.at("results").at(2).at("mismatch"), "but cuBLASLt has"));
  CHECK(has(measured({"STAND_IN_CUBLAS=wrong"}, {"bench", "--shape", "2x16x32x64"}).out,
            "but cuBLAS has"));
}

TEST_CASE("the block-scaled GEMM is timed beside cuBLASLt with one scale for each tensor") {
  const Measured run = measured({}, {"bench", "gemm_fp8_blockwise", "--shape", "16x144x272"});
  CHECK(run.status == 0);
  CHECK(count_with(run.json.at("results"), "verified", true) == 1);
  CHECK(count_with(run.json.at("results"), "baseline_us", nullptr) == 0);
}

TEST_CASE("without cuBLAS a GEMM is still verified and timed") {
  const Measured run =
      measured({"STAND_IN_CUBLAS=absent"}, {"bench", "gemm", "--shape", "64x128x256"});
  CHECK(run.status == 0);
  CHECK(has(run.out, "No baseline: cuBLAS cannot start"));
  CHECK(run.json.at("cublas").is_null());
  CHECK(run.json.at("results").at(0).at("time_us") > 0);
  CHECK(run.json.at("results").at(0).at("baseline_us").is_null());
}

TEST_CASE("tune and bench serve attention and the row kernels too") {
  const TempFolder folder;
  for (const auto& [kernel, shape] :
       {std::pair{"attention", "1x1x130x128"}, std::pair{"rms_norm_backward", "5x1024"},
        std::pair{"layer_norm", "5x1024"}}) {
    const std::string path = folder.path() / (std::string(kernel) + ".json");
    const Measured tuned =
        measured({}, {"tune", kernel, "--shape", shape, "--candidates", "2", "-o", path});
    REQUIRE(tuned.status == 0);
    Json tuning = Json::parse(read_file(path));
    const Json& trials = tuned.json.at("tuned").at(0).at("trials");
    CHECK(tuning.at("choices").at(0).at("config") == trials.at(0).at("config"));

    const auto variant = [&] {
      const Json json = measured({}, {"bench", kernel, "--shape", shape, "--tuning", path}).json;
      CHECK(json.at("results").at(0).at("verified") == true);
      return json.at("results").at(0).at("variant");
    };
    const Json first = variant();
    tuning["choices"][0]["config"] = trials.at(1).at("config");
    write_file(path, tuning.dump());
    CHECK(variant() != first);
  }
}

TEST_CASE("tune stops at its time limit and always tries the default") {
  const TempFolder folder;
  const Measured run = measured({}, {"tune", "gemm", "--shape", "64x256x256", "--seconds", "1e-9",
                                     "-o", folder.path() / "tuning.json"});
  CHECK(run.status == 0);
  CHECK(has(run.out, "(default) (stored)"));
  CHECK(run.json.at("tuned").at(0).at("choices") > 1);
  CHECK(run.json.at("tuned").at(0).at("trials").size() == 1);
}

TEST_CASE("tune goes on after a wrong choice and does not store it") {
  const TempFolder folder;
  const std::string path = folder.path() / "tuning.json";
  const Measured run =
      measured({"STAND_IN_DROPS_LAUNCHES=1"},
               {"tune", "gemm", "--shape", "64x256x256", "--candidates", "3", "-o", path});
  CHECK(run.status == 1);
  CHECK(count_with(run.json.at("tuned").at(0).at("trials"), "time_us", nullptr) == 3);
  CHECK(!std::filesystem::exists(path));
}

std::string compiled(const TempFolder& folder, Words arguments) {
  const std::string path = folder.path() / (arguments[0] + ".wsb");
  arguments.insert(arguments.begin(), {"compile", "--target=sm_90a", "--text-only", "-o", path});
  REQUIRE(warpsmith(arguments).status == 0);
  return path;
}

TEST_CASE("a bundle like a library kernel has its reference and its baseline") {
  const TempFolder folder;
  const std::string path = compiled(folder, {"tiled_gemm", "--dtype=f16", "--shape=16x32x64"});
  const Words arguments = {"bench", path, "--like", "gemm", "--shape", "K=64,m=16,N=32"};
  const Measured run = measured({}, arguments);
  CHECK(run.status == 0);
  CHECK(has(run.out, "1.25x"));
  const Json& result = run.json.at("results").at(0);
  CHECK(result.at("kernel") == path);
  CHECK(result.at("dtype") == "f16");
  CHECK(result.at("shape") == Json{16, 32, 64});
  CHECK(result.at("verified") == true);
  CHECK(has(measured({"STAND_IN_DROPS_LAUNCHES=1"}, arguments).out, "WRONG, so not timed"));
  check_failure({"bench", path, "--like=softmax"}, 1, "it takes 3 tensors, but softmax takes x, y");
}

TEST_CASE("a bundle like a library kernel gets its scalars unless others are given") {
  const TempFolder folder;
  Words arguments = {"bench", compiled(folder, {"rms_norm", "--shape=4x64"}), "rms_norm",
                     "--like=rms_norm", "--shape=4x64"};
  CHECK(count_with(measured({}, arguments).json.at("results"), "verified", true) == 2);
  arguments.emplace_back("--scalar=epsilon=1");
  CHECK(count_with(measured({}, arguments).json.at("results"), "verified", true) == 1);
}

TEST_CASE("a bundle with no reference is timed and said to be unverified") {
  const TempFolder folder;
  const std::string path = folder.write("add.wsb", adding_variants().bytes());
  const Measured run = measured({}, {"bench", path, "--shape", "n=8", "--dtype", "f64"});
  CHECK(run.status == 0);
  CHECK(has(run.out, "Not verified: " + path + " f64 8 ("));
  const Json& result = run.json.at("results").at(0);
  CHECK(result.at("variant") == "double");
  CHECK(result.at("verified") == false);
  CHECK(result.at("bytes") == 128);
  CHECK(std::lround(result.at("time_us").get<double>()) == 100);
  CHECK(has(warpsmith({"bench", path, "--shape=8"}).out, "No GPU, so no kernel was timed"));
  check_failure({"bench", path}, 2, "needs --shape n or --shape n=...");
  check_failure({"bench", path, "--shape=8x8"}, 2, "not '8x8'");
  check_failure({"bench", path, "--shape=8", "--scalar=a=1"}, 1, "no scalar 'a'");
  check_failure({"bench", path, "--shape=8", "--variant=long"}, 2, "use short, aligned,");
  check_failure({"bench", path, "--shape=8", "--json", path}, 2, "would replace its input");
  check_failure({"bench", "gemm", "--like=gemm"}, 2, "apply only to a bundle");
}

TEST_CASE("an integer input is filled only as the user says") {
  const TempFolder folder;
  const std::string path = compiled(folder, {"vector_add", "--dtype=s32"});
  check_failure({"bench", path, "--shape=2"}, 1, "the s32 tensor 'x' needs a fill");
  check_failure({"bench", path, "--shape=2", "--fill=x=1:"}, 2, "--fill is NAME=VALUE");
  const std::string file = "--fill=y=@" + folder.write("y.bin", "12345678");
  CHECK(measured({}, {"bench", path, "--shape=2", "--fill=x=-5:5", file}).status == 0);
}

TEST_CASE("a launch case is compared with its expected output and then timed") {
  const TempFolder folder;
  folder.write("kernel.ptx", adding(2).text);
  const std::string expected = folder.write("y.bin", std::string_view("\0\0\0\x40", 4));
  const std::string launch = R"({"kernel": "plus", "grid": [1], "block": [1],
      "buffers": {"x": {"bytes": 4}, "y": {"bytes": 4, "expect": "y.bin"}},
      "args": [{"buffer": "x"}, {"buffer": "y"}]})";
  folder.write("launch.json", launch);
  const Json result = measured({}, {"bench", folder.path()}).json.at("results").at(0);
  CHECK(result.at("verified") == true);
  CHECK(result.at("dtype").is_null());
  CHECK(std::lround(result.at("time_us").get<double>()) == 100);
  check_failure({"bench", folder.path(), "--json", expected}, 2, "would replace its input");
  check_failure({"bench", folder.path(), "--shape=4"}, 2, "brings its own inputs");
  check_failure({"tune", folder.path()}, 2, "nothing to tune");

  folder.write("y.bin", "1234");
  const Measured wrong = measured({}, {"bench", folder.path()});
  CHECK(wrong.status == 1);
  CHECK(has(wrong.out, "WRONG, so not timed: buffer 'y' differs"));
  const std::string bare =
      folder.write("launch.json", replaced(launch, R"(, "expect": "y.bin")", ""));
  CHECK(has(measured({}, {"bench", bare}).out, "Not verified"));
}

TEST_CASE("compile bundles a variant for each shape and candidate") {
  const TempFolder folder;
  const std::string path =
      compiled(folder, {"softmax", "--shape=4x1024", "--shape=2x2048", "--candidates=2"});
  const Bundle bundle = Bundle::read(path);
  REQUIRE(bundle.variants().size() == 4);
  for (const auto& [shape, first] : {std::pair{"4x1024", 0}, std::pair{"3x1024", 2}}) {
    const Json json = measured({}, {"bench", path, "--like=softmax", "--shape", shape}).json;
    CHECK(json.at("results").at(0).at("variant") == bundle.variants()[first].name);
    CHECK(json.at("results").at(0).at("verified") == true);
  }
  const Measured tuned = measured(
      {}, {"tune", path, "--like=softmax", "--shape=3x1024", "-o", folder.path() / "tuning.json"});
  CHECK(tuned.status == 0);
  CHECK(has(tuned.out, "2 of 2 tried"));
}

TEST_CASE("tune stores a bundle's fastest variant and bench follows it") {
  const TempFolder folder;
  const Program slow = in_sequence("slow", {{adding(1)}, {adding(1)}});
  const std::string path =
      folder.write("add.wsb", Bundle::of_variants("add", {{"slow", Bundle(slow)},
                                                          {"wrong", Bundle(adding(2))},
                                                          {"fast", Bundle(adding(1))}})
                                  .bytes());
  const std::string tuning = folder.path() / "tuning.json";
  const Measured tuned = measured({}, {"tune", path, "--shape=8", "-o", tuning});
  CHECK(tuned.status == 1);
  CHECK(has(tuned.out, "WRONG  wrong: element 0 of 'y'"));
  CHECK(has(tuned.out, "fast (stored)"));
  CHECK(has(measured({}, {"bench", path, "--shape=8", "--tuning", tuning}).out, "f32 8: fast\n"));
  CHECK(has(measured({}, {"bench", path, "--shape=9", "--tuning", tuning}).out, "f32 9: slow\n"));
  check_failure({"tune", path, "--shape=8", "-o", path}, 2, "would replace its input");
  check_failure({"tune", folder.write("one.wsb", Bundle(adding(1)).bytes())}, 2, "no variants");
}

}  // namespace
}  // namespace warpsmith::test
