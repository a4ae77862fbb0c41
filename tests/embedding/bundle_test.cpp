// Bundles, and the JSON of the signatures in them.
#include <fmt/core.h>

#include "bench/method/catalog.hpp"
#include "embedding/fixtures.hpp"
#include "harness/texts.hpp"
#include "runtime/binding/formulas.hpp"
#include "support/encoding.hpp"
#include "support/expr/parse_expr.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::test {
namespace {

std::int64_t value_of(const Expr& expr, std::int64_t n) {
  Formulas formulas;
  Formulas::Values values = {};
  const Slot result = formulas.add(expr);
  values.at(formulas.add(symbol("n"))) = n;
  formulas.evaluate(values);
  return values.at(result);
}

CommandResult compile(std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), {WARPSMITH_BINARY_DIR "/warpsmith", "compile"});
  return run_command(arguments);
}

TEST_CASE("a signature's expressions compute what C does") {
  const std::map<std::string, std::int64_t> with_n_of_10 = {
      {"2 + n * 3", 32},
      {"n - 4 - 3", 3},
      {"-n / 4", -2},
      {"n % 4 << 2", 8},
      {"1 << n >> 1", 512},
      {"n - -1", 11},
      {"~n", -11},
      {"!n", 0},
      {"!(n < 3)", 1},
      {"n & 6 == 6", 0},
      {"n | 1 ^ 3", 10},
      {"n && 4", 1},
      {"0 || n <= 9", 0},
      {"(n > 1) + (n >= 10)", 2},
      {"n != 10", 0},
      {" ceil_div( n , 4 ) ", 3},
      {"ceil_div(21, n)", 3},
      {"ceil_div(-20, n)", -2},
      {"min(n, 3) * max(n, 3)", 30},
      {"select(n - 10, 1 / (n - 10), 7)", 7},
      {"n * 4294967296", 42949672960},
      {"n / (n - 10) + 1", Formulas::undefined},
      {"n * 9223372036854775807", Formulas::undefined}};
  for (const auto& [text, wanted] : with_n_of_10) {
    INFO(text);
    CHECK(value_of(parse_expr(text), 10) == wanted);
    CHECK(value_of(parse_expr(to_string(parse_expr(text))), 10) == wanted);
  }
}

TEST_CASE("a malformed expression is refused at its character") {
  const auto refusal = [](const std::string& text) {
    return error_of([&] { parse_expr(text); }).message;
  };
  CHECK(refusal("n +") == "expected a number or a symbol at character 4");
  CHECK(refusal("n m") == "expected an operator at character 3");
  CHECK(refusal("min(n)") == "expected ',' at character 6");
  CHECK(has(refusal("2n"), "decimal integer"));
  CHECK(has(refusal("floor(n)"), "'floor' is not min"));
  CHECK(has(refusal(std::string(100'000, '(')), "over 1000 terms"));
}

TEST_CASE("a wrong signature file is refused by its key") {
  const auto refusal = [](std::string_view from, std::string_view to) {
    Bundle bundle(embedding_file("saxpy.ptx"));
    const std::string json = replaced(embedding_file("saxpy.json"), from, to);
    const Diagnostic error = error_of([&] { bundle.add_signature_json(json, "my.json"); });
    CHECK(error.file == "my.json");
    return error.message;
  };
  CHECK(has(refusal(R"("version": 1)", R"("version": 3)"), "format version 3"));
  CHECK(has(refusal("\"shape\"", "\"shpae\""), "did you mean 'shape'?"));
  CHECK(has(refusal("f32", "float"), "tensors[0].dtype must be a type"));
  CHECK(has(refusal("inout", "both"), "input, output or inout"));
  CHECK(has(refusal("n, 32)", "n, 32"), "grid[0] is no expression: expected ')'"));
  CHECK(has(refusal("n, 32)", "m, 32)"), "nothing binds the symbol m"));
  CHECK(has(refusal("\"saxpy\"", "\"daxpy\""), "no kernel named 'daxpy'; it has saxpy"));
  CHECK(has(refusal("u32", "u64"), "parameter 4 (n) has 4 bytes"));
  CHECK(has(refusal("\"pointer\"", "\"address\""), "parameters[1] needs \"pointer\""));
  CHECK(has(refusal("[32]", "[32"), "not JSON"));
}

TEST_CASE("a module and its signature may be saved as Windows saves them") {
  const auto as_windows = [](const std::string& name) {
    std::string saved(byte_order_mark);
    const std::string clean = embedding_file(name);
    for (const char c : trim(clean)) {
      saved += c == '\n' ? "\r\n" : std::string(1, c);
    }
    return saved;
  };
  Bundle bundle(as_windows("saxpy.ptx"));
  bundle.add_signature_json(replaced(as_windows("saxpy.json"), R"("kernel": "saxpy",)", ""));
  if (has_tool("ptxas")) {
    bundle.assemble("sm_90a");
  }
  const Device device = Device::cpu();
  check_saxpy(device, Kernel(device, Bundle::parse(bundle.bytes())));
}

TEST_CASE("every library kernel's signature survives being stored") {
  for (const bench::Benchmark& kernel : bench::catalog()) {
    for (const bench::Problem& problem : {kernel.small, kernel.large}) {
      INFO(kernel.name);
      const Bundle bundle(kernel.plan({}, problem).build());
      CHECK(Bundle::parse(bundle.bytes()).bytes() == bundle.bytes());
    }
  }
}

TEST_ON_EVERY_DEVICE(first_format, "a bundle of format 1 loads") {
  const Bundle bundle = Bundle::read(source_path("tests/data/embedding/saxpy.format1.wsb"));
  CHECK(bundle.target() == "sm_80");
  CHECK(bundle.machine_code().substr(1, 3) == "ELF");
  check_saxpy(device, Kernel(device, bundle));
}

TEST_CASE("a stored bundle of one launch still takes its workspace as a tensor") {
  const Device device = Device::cpu();
  const Kernel first(device,
                     Bundle::read(source_path("tests/data/embedding/backward.format1.wsb")));
  const Buffer ones = device.upload(std::vector<float>(4, 1));
  const Buffer dy = device.upload(std::vector<float>{1, -1, 1, -1});
  const Buffer dx = device.allocate(16);
  first.launch(device.create_stream(),
               {ones.tensor(f32, {1, 4}), ones.tensor(f32, {4}), dy.tensor(f32, {1, 4}),
                dx.tensor(f32, {1, 4}), device.allocate(64).tensor(u8, {64})},
               {0});
  CHECK(dx.download<float>() == dy.download<float>());
}

TEST_ON_EVERY_DEVICE(second_format, "a bundle of format 2 loads") {
  const Kernel sum(device, Bundle::read(source_path("tests/data/embedding/reduce.format2.wsb")));
  const Buffer x = device.upload(std::vector<float>(5000, 2));
  const Buffer total = device.allocate(4);
  const Buffer workspace = device.allocate(8);
  sum.launch(device.create_stream(),
             {x.tensor(f32, {5000}), total.tensor(f32, {1}), workspace.tensor(u8, {8})});
  CHECK(total.download<float>()[0] == 10000);
}

TEST_CASE("a damaged bundle is refused") {
  const std::string whole = saxpy_bundle().bytes();
  const auto refusal = [](const std::string& bytes) {
    return error_of([&] { Bundle::parse(bytes); }).message;
  };
  for (std::size_t i = 0; i < whole.size(); i += 7) {
    std::string flipped = whole;
    flipped[i] ^= 1;
    CHECK(!refusal(flipped).empty());
    CHECK(!refusal(whole.substr(0, i)).empty());
  }
  CHECK(has(refusal(whole.substr(0, 100)), "cut short"));
  CHECK(has(refusal(replaced(whole, "bundle 1", "bundle 4")), "format version 4"));
  CHECK(has(refusal(replaced(whole, "\n", "\r\n")), "copied as text"));
  CHECK(has(refusal(embedding_file("saxpy.ptx")), "no Warpsmith bundle"));
}

TEST_CASE("a kernel of a bundle needs a signature") {
  const Device device = Device::cpu();
  const Bundle bare(embedding_file("saxpy.ptx"));
  CHECK(
      has(error_of([&] { Kernel(device, bare); }).message, "none of its kernels has a signature"));
  CHECK(device.load(bare).function("saxpy").resident_clusters({}) > 0);
  CHECK(has(error_of([&] { Kernel(device, saxpy_bundle(), "other"); }).message, "use saxpy"));
  CHECK(
      has(error_of([] { saxpy_bundle().add_signature_json(embedding_file("saxpy.json")); }).message,
          "has a signature already"));
}

TEST_CASE("a GPU takes a bundle's machine code only if it can run it", "[stand-in]") {
  NEEDS_STAND_IN();
  std::string warnings;
  const auto count_taken = [&](const Bundle& bundle) {
    const Device device = Device::cuda(0, {.warn = [&](auto& one) { warnings += one.message; }});
    const std::uint64_t before = stand_in_controls()->count_calls("machine code");
    check_saxpy(device, Kernel(device, Bundle::parse(bundle.bytes())));
    return stand_in_controls()->count_calls("machine code") - before;
  };
  Bundle bundle = saxpy_bundle();
  if (has_tool("ptxas")) {
    bundle.assemble("sm_90a");
    CHECK(count_taken(bundle) == 0);
    CHECK(has(std::exchange(warnings, ""), "compiled the module's text instead"));
  }
  const StandInPtxas ptxas;
  for (const std::string target : {"sm_90a", "sm_90", "sm_80"}) {
    bundle.assemble(target);
    CHECK(count_taken(bundle) == (target == "sm_80" ? 0 : 1));
  }
  CHECK(warnings.empty());
}

TEST_CASE("compile makes a bundle with no GPU that a C program runs") {
  NEEDS_TOOL("ptxas");
  NEEDS_TOOL("nvdisasm");
  const TempFolder folder;
  const std::string out = folder.write("out.wsb", "old");
  REQUIRE(
      compile({"rms_norm", "--target", "sm_90a", "--dtype", "f32", "--shape", "4x256", "-o", out})
          .status == 0);
  const Bundle bundle = Bundle::read(out);
  CHECK(disassemble({true, "", bundle.machine_code(), false}) ==
        disassemble(assemble(bundle.text(), "sm_90a")));
  CHECK(has(run_command({WARPSMITH_BINARY_DIR "/example-c-host", out}).out, "1024 of 1024"));

  const std::string bad =
      folder.write("bad.ptx", replaced(embedding_file("saxpy.ptx"), "fma.rn", "fma.zz"));
  const CommandResult refused = compile({bad, "--target", "sm_90a", "-o", out});
  CHECK(refused.status == 1);
  CHECK(has(refused.err, "line 26"));
  CHECK(Bundle::read(out).bytes() == bundle.bytes());
}

TEST_CASE("compile takes a file and its signature and names what is wrong") {
  const TempFolder folder;
  const std::string text = folder.write("saxpy.ptx", embedding_file("saxpy.ptx"));
  const std::string json = folder.write("saxpy.json", embedding_file("saxpy.json"));
  const std::string out = (folder.path() / "out").string();
  const ScopedVariable path("PATH", folder.path().string());
  const auto failure = [](const std::vector<std::string>& arguments) {
    const CommandResult result = compile(arguments);
    return fmt::format("{} {}", result.status, result.err);
  };
  CHECK(failure({text, "--target=sm_80", "--signature", json, "--text-only", "-o", out}) == "0 ");
  const Device device = Device::cpu();
  check_saxpy(device, Kernel(device, Bundle::read(out)));
  CHECK(has(failure({text, "--target=sm_80", "--text-only", "-o", out}), "0 warpsmith: note:"));
  CHECK(has(failure({text, "--target=sm_80", "-o", out}), "2 warpsmith: error: cannot run ptxas"));
  CHECK(has(failure({text, "--target=sm_80", "-o", text}), "would replace its input"));
  CHECK(has(failure({text, "--target=sm_1", "-o", out}), "2 warpsmith"));
  CHECK(has(failure({text, "--target=sm_80", "--dtype=f16", "-o", out}), "do not apply to a file"));
  CHECK(has(failure({"gem", "--target=sm_80", "-o", out}), "there is no kernel 'gem'"));
  CHECK(has(failure({text, "--target=sm_80", "--text-only", "-o", out + "/x"}), "cannot write"));
}

}  // namespace
}  // namespace warpsmith::test
