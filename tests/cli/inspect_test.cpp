// `warpsmith inspect`: its sources, its outputs, and what it does without its tools.
#include <nlohmann/json.hpp>

#include "cli/running.hpp"

namespace warpsmith::test {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::json;

std::string saxpy() {
  return source_path("tests/data/embedding/saxpy.ptx").string();
}

Json report_of(Words arguments, std::string_view input = "") {
  arguments.insert(arguments.begin(), {"inspect", "--json", "/dev/stdout"});
  const CommandResult result = warpsmith(arguments, input);
  INFO(result.err);
  REQUIRE(result.status == 0);
  return Json::parse(result.out);
}

std::string path_of(const std::string& tool) {
  return std::string(trim(run_command({"sh", "-c", "command -v " + tool}).out));
}

TEST_CASE("inspect takes a file, standard input, a library kernel and a launch case") {
  NEEDS_TOOL("ptxas");
  NEEDS_TOOL("nvdisasm");
  const Json file = report_of({saxpy(), "--target", "sm_89", "--threads", "64"})["kernels"][0];
  CHECK(file["name"] == "saxpy");
  CHECK(file["target"] == "sm_89");
  CHECK(file["occupancy"]["threads"] == 64);
  CHECK(file["loops"] == Json::array());
  CHECK(!file.contains("code"));

  const Json piped = report_of({"-", "--sass"}, read_file(saxpy()))["kernels"][0];
  CHECK(piped["code"].size() == piped["instructions"]);
  CHECK(piped["code"].back()["source"]["file"] == "<stdin>");

  const Json library = report_of({"rms_norm", "--dtype", "f32", "--shape", "8x128"})["kernels"][0];
  CHECK(library["target"] == "sm_90a");
  CHECK(library["warnings"].empty());

  const fs::path folder = source_path("tests/data/study/gemm_small");
  const Json launch = Json::parse(read_file(folder / "launch.json"));
  const Json launched = report_of({folder.string()})["kernels"][0];
  CHECK(launched["dynamic_shared_bytes"] == launch["shared_bytes"]);
  CHECK(launched["occupancy"]["threads"] == launch["block"][0]);
}

TEST_CASE("inspect takes a bundle, and notices machine code of another ptxas") {
  NEEDS_TOOL("ptxas");
  NEEDS_TOOL("nvdisasm");
  const TempFolder folder;
  const std::string bundle = folder.write("gemm.wsb", "");
  REQUIRE(warpsmith({"compile", "gemm", "--target", "sm_86", "-o", bundle}).status == 0);
  const Json report = report_of({bundle});
  CHECK(report["kernels"][0]["target"] == "sm_86");
  CHECK(report["kernels"][0]["dynamic_shared_bytes"].is_number());
  CHECK(report["notes"].empty());

  NEEDS_TOOL("ptxas-12.4");
  REQUIRE(warpsmith({"compile", "attention", "--target", "sm_90a", "-o", bundle}).status == 0);
  const Json older = report_of({bundle, "--ptxas", "ptxas-12.4"});
  CHECK(older["kernels"][0]["assembler"] == "ptxas 12.4");
  CHECK(has(older["notes"].at(0), "differs from what ptxas 12.4 makes of its text"));
}

TEST_CASE("inspect names each variant of a bundle") {
  NEEDS_TOOL("ptxas");
  const TempFolder folder;
  const std::string bundle = folder.write("norm.wsb", "");
  REQUIRE(
      warpsmith({"compile", "rms_norm", "--target", "sm_90a", "--candidates", "2", "-o", bundle})
          .status == 0);
  const Json kernels = report_of({bundle})["kernels"];
  REQUIRE(kernels.size() == 2);
  CHECK(kernels[0]["variant"] != kernels[1]["variant"]);
}

TEST_CASE("inspect prints its report and also writes it as JSON") {
  const TempFolder folder;
  const std::string json = folder.write("report.json", "old");
  const CommandResult result =
      warpsmith({"inspect", "tiled_gemm", "--target", "gfx942", "--sass", "--json", json});
  CHECK(result.status == 0);
  for (const char* part : {" VGPRs, ", "LDS", " per SIMD", "loop at tiled_gemm.s:", "s_endpgm"}) {
    CHECK(has(result.out, part));
  }
  CHECK(Json::parse(read_file(json))["kernels"][0]["amd"]["vgprs"] > 0);
}

TEST_CASE("inspect says which tool it lacks") {
  const TempFolder tools;
  const Words only_these = {"PATH=" + tools.path().string()};
  const CommandResult nothing = run_with(only_these, "warpsmith", {"inspect", saxpy()});
  CHECK(nothing.status == 2);
  CHECK(has(nothing.err, "cannot run ptxas"));
  CHECK(has(nothing.err, "[unavailable]"));

  NEEDS_TOOL("ptxas");
  fs::create_symlink(path_of("ptxas"), tools.path() / "ptxas");
  const std::string json = tools.write("report.json", "");
  const CommandResult partial =
      run_with(only_these, "warpsmith", {"inspect", saxpy(), "--json", json});
  CHECK(partial.status == 0);
  CHECK(has(partial.out, "occupancy"));
  CHECK(has(partial.out, "loops are missing, because they need the nvdisasm"));
  CHECK(Json::parse(read_file(json))["kernels"][0]["loops"].is_null());
}

TEST_CASE("inspect refuses bad input, and replaces none of its inputs") {
  NEEDS_TOOL("ptxas");
  const TempFolder folder;
  const std::string header = ".version 8.0\n.target sm_80\n.address_size 64\n";
  check_failure({"inspect", "gem"}, 2, "there is no kernel 'gem'");
  check_failure({"inspect", saxpy(), "--shape", "4x4"}, 2, "do not apply to a file");
  check_failure({"inspect", saxpy(), "--target", "gfx942"}, 1, "this module is PTX");
  check_failure({"inspect", saxpy(), "--threads", "2000"}, 1, "must have 1 to 1024");
  check_failure({"inspect", folder.write("empty.ptx", header)}, 1, "has no kernel");
  check_failure({"inspect", folder.write("bad.ptx", header + ".entry k() { frob; }\n")}, 1,
                "line 4; error");

  fs::copy(source_path("tests/data/study/rmsnorm"), folder.path() / "case");
  const fs::path kernel = folder.path() / "case/kernel.ptx";
  check_failure({"inspect", kernel, "--json", kernel}, 2, "would replace its input");
  for (const char* file : {"kernel.ptx", "launch.json", "x.bin"}) {
    check_failure({"inspect", kernel.parent_path(), "--json", kernel.parent_path() / file}, 2,
                  "would replace its input");
  }
}

}  // namespace
}  // namespace warpsmith::test
