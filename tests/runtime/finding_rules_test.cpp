// The table of finding kinds, the rules that allow and deny findings, and SARIF.
#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "cli/running.hpp"
#include "interp/snippets.hpp"
#include "warpsmith/runtime/findings.hpp"

namespace warpsmith::test {
namespace {

using Json = nlohmann::json;

constexpr const char* race = "st.shared.u32 [smem], t;\n";
constexpr const char* two_typos = ".entry first() {\n  rett;\n}\n.entry second() {\n  rett;\n}\n";

std::vector<Diagnostic> findings_under(const FindingRules& rules, const std::string& body) {
  const Device device = Device::cpu({}, {.rules = rules});
  const Function kernel = device.load(module_with(body), "k.ptx").function("k");
  try {
    device.create_stream().launch(kernel, {.block = {64}}, {std::uint64_t{0}});
  } catch (const KernelFault& fault) {
    return fault.findings();
  }
  return {};
}

void write_case(const TempFolder& folder, const std::string& body, const std::string& argument) {
  folder.write("kernel.ptx", module_with(body));
  folder.write("zeros.bin", std::string(4, '\0'));
  folder.write("launch.json",
               R"({"kernel": "k", "grid": [1], "block": [64], "args": [)" + argument +
                   R"(], "buffers": {"out": {"bytes": 4, "fill": 0, "expect": "zeros.bin"}}})");
}

Json results_in(const std::string& sarif) {
  return Json::parse(sarif).at("runs").at(0).at("results");
}

TEST_CASE("the manual's table of kinds is the library's") {
  const std::string page = read_file(source_path("docs/findings.md"));
  for (const FindingKindInfo& info : finding_kinds()) {
    CHECK(finding_kind_named(info.name) == info.kind);
    CHECK(info.kind == info.name);
    const std::string row =
        fmt::format("| `{}` | {} | {} |\n", info.name, to_string(info.category), info.meaning);
    INFO(row);
    CHECK(page.find(row) != std::string::npos);
  }
}

TEST_CASE("a launch goes on without the findings that are allowed") {
  REQUIRE(findings_under({}, race).size() == 1);
  CHECK(findings_under(FindingRules().allow(FindingKind::race), race).empty());
  CHECK(findings_under(FindingRules().allow("race:k.ptx:5"), race).empty());
  CHECK(findings_under(FindingRules().allow("race:other.ptx"), race).size() == 1);
  CHECK(findings_under(FindingRules().allow("barrier"), race).size() == 1);

  const std::string located =
      std::string(".loc 1 42 1\n") + race + "}\n.file 1 \"scan.cpp\"\n.func f() {";
  CHECK(findings_under({}, located).at(0).origin == "scan.cpp:42");
  CHECK(findings_under(FindingRules().allow("race:scan.cpp"), located).empty());
}

TEST_CASE("allowed findings do not use up the ten that a launch lists") {
  std::string body;
  for (int word = 0; word < 12; ++word) {
    body += fmt::format(".loc 1 {} 1\nst.shared.u32 [smem+{}], t;\n", word + 1, 4 * word);
  }
  body += fmt::format("ld.shared.u32 r, [smem+60]; {}\n}}\n.file 1 \"a.cpp\"\n.func f() {{", use_r);
  const std::vector<Diagnostic> found = findings_under(FindingRules().allow("race"), body);
  REQUIRE(found.size() == 1);
  CHECK(found[0].kind == FindingKind::uninitialized);
}

TEST_CASE("a finding that ends a launch cannot be allowed") {
  const std::vector<Diagnostic> found = findings_under(FindingRules().allow("trap"), "trap;");
  REQUIRE(found.size() == 1);
  CHECK(has(found[0].notes.back(), "cannot be allowed"));
}

TEST_CASE("a device drops, delivers or throws a warning as its rules say") {
  const Diagnostic spill = {.kind = FindingKind::performance,
                            .message = "a spill",
                            .file = "k.ptx",
                            .severity = Severity::warning};
  int heard = 0;
  const auto device_with = [&](const FindingRules& rules) {
    return Device::cpu({}, {.warn = [&](const Diagnostic&) { ++heard; }, .rules = rules});
  };
  device_with(FindingRules().deny("performance").allow("performance:k.ptx")).report(spill);
  CHECK(heard == 0);
  device_with({}).report(spill);
  CHECK(heard == 1);
  CHECK(error_of([&] { device_with(FindingRules().deny("performance")).report(spill); }).severity ==
        Severity::error);
  CHECK(heard == 1);
}

TEST_CASE("check names the kernel of a finding, in both languages") {
  const std::vector<Diagnostic> left =
      check_assembly(two_typos, "", "sm_80", FindingRules().allow("opcode:first"));
  REQUIRE(left.size() == 1);
  CHECK(left[0].kernel == "second");

  const std::string unwaited = "global_load_dword v1, v[2:3], off\nv_mov_b32 v2, v1\ns_endpgm\n";
  std::string text;
  for (const std::string name : {"first", "second"}) {
    text += fmt::format("{0}:\n{1}.amdhsa_kernel {0}\n.end_amdhsa_kernel\n", name, unwaited);
  }
  std::string kernels;
  for (const Diagnostic& finding : check_assembly(text, "k.s", "gfx942")) {
    kernels += finding.kind == FindingKind::wait ? finding.kernel + " " : "";
  }
  CHECK(kernels == "first second ");
}

TEST_CASE("SARIF keeps a user's text and paths as they are") {
  const Diagnostic finding = {.kind = FindingKind::syntax,
                              .message = "\"{0}\" \xFF",
                              .file = "/my files/50%.ptx",
                              .line = 3,
                              .column = 4,
                              .source_line = "\xC3\xA9 x",
                              .origin = "a.cpp:7"};
  const Json result = results_in(to_sarif({&finding, 1})).at(0);
  CHECK(result["message"]["text"] == "\"{{0}}\" \xEF\xBF\xBD");
  const Json& place = result["locations"][0]["physicalLocation"];
  CHECK(place["artifactLocation"]["uri"] == "file:///my%20files/50%25.ptx");
  CHECK(place["region"] == Json{{"startLine", 3}, {"startColumn", 3}});
  CHECK(result["relatedLocations"][0]["physicalLocation"]["region"]["startLine"] == 7);
}

TEST_CASE("check takes --allow, --deny and --findings") {
  const TempFolder folder;
  const std::string typos = folder.write("typos.ptx", two_typos);
  const std::string sarif = (folder.path() / "out.sarif").string();
  const auto status = [&](const Words& options, const std::string& file, const char* target) {
    Words arguments = {"check", "--findings", sarif, "--target", target};
    arguments.insert(arguments.end(), options.begin(), options.end());
    arguments.push_back(file);
    return warpsmith(arguments).status;
  };
  CHECK(status({"--allow", "opcode:second"}, typos, "sm_80") == 1);
  CHECK(results_in(read_file(sarif)).size() == 1);
  CHECK(status({"--allow", "opcode"}, typos, "sm_80") == 0);
  CHECK(results_in(read_file(sarif)).empty());

  const std::string doubtful = folder.write("k.s", "v_mul_f32 v0, 2, v0\ns_endpgm\n");
  CHECK(status({}, doubtful, "gfx942") == 0);
  CHECK(results_in(read_file(sarif)).at(0)["level"] == "warning");
  CHECK(status({"--deny", "operand"}, doubtful, "gfx942") == 1);
  CHECK(results_in(read_file(sarif)).at(0)["level"] == "error");

  check_failure({"check", "--allow", "racee", typos}, 2, "did you mean 'race'");
  check_failure({"check", "--findings", typos, doubtful}, 2, "would replace");
  CHECK(read_file(typos) == two_typos);
}

TEST_CASE("run takes --allow, --deny and --findings") {
  const TempFolder folder;
  const std::string path = folder.path().string();
  const std::string sarif = path + "/out.sarif";
  write_case(folder, race, R"({"buffer": "out"})");
  CHECK(warpsmith({"run", path, "--findings", sarif}).status == 1);
  CHECK(results_in(read_file(sarif)).at(0)["ruleId"] == "race");
  CHECK(
      warpsmith({"run", "--allow", "race", path, "--device", "cpu:sm_80", "--seed", "1"}).status ==
      0);

  write_case(folder, "st.global.u32 [out], 1;", R"({"buffer": "out"})");
  check_failure({"run", path, "--allow", "race"}, 1, "[mismatch]");
  CHECK(warpsmith({"run", path, "--allow", "mismatch"}).status == 0);

  write_case(folder, "", R"({"f64": 1})");
  CHECK(warpsmith({"run", path, "--findings", sarif}).status == 0);
  CHECK(results_in(read_file(sarif)).at(0)["level"] == "warning");
  check_failure({"run", path, "--deny", "argument"}, 1, "error: parameter 1");
  CHECK(warpsmith({"run", path, "--allow", "argument"}).err.empty());
}

}  // namespace
}  // namespace warpsmith::test
