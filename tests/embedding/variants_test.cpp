// Bundles of several variants, and how a launch chooses among them.
#include "embedding/fixtures.hpp"
#include "harness/texts.hpp"
#include "warpsmith/runtime/description.hpp"
#include "warpsmith/runtime/tuning.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::test {
namespace {

struct Call {
  std::int64_t n;
  std::size_t offset = 0;  // Of y, in elements.
  Type dtype = f32;
  const Tuning* tuning = nullptr;
};

double amount_added(const Device& device, const Kernel& kernel, const Call& call) {
  const Buffer x = device.upload_as(call.dtype, std::vector<double>(32, 0));
  const Buffer y = device.upload_as(call.dtype, std::vector<double>(32, 0));
  kernel.launch(device.create_stream(),
                {x.tensor(call.dtype, {call.n}),
                 y.tensor(call.dtype, {call.n}, call.offset * size_of(call.dtype))},
                {}, call.tuning);
  return y.download_as(call.dtype).at(call.offset);
}

TEST_ON_EVERY_DEVICE(first_variant, "a launch takes the first variant that accepts it") {
  for (const Bundle& bundle : {adding_variants(), Bundle::parse(adding_variants().bytes()),
                               Bundle::parse(embedding_file("add.format3.wsb"))}) {
    const Kernel add(device, bundle);
    CHECK(add.name() == "add");
    CHECK(amount_added(device, add, {4}) == 1);
    CHECK(amount_added(device, add, {5}) == 2);
    CHECK(amount_added(device, add, {5, 1}) == 3);
    CHECK(amount_added(device, add, {4, 0, f64}) == 4);
    CHECK(amount_added(device, add.only("any"), {4}) == 3);
  }
}

TEST_ON_EVERY_DEVICE(tuned_variant, "a launch takes the tuned variant if that accepts it") {
  const Kernel add(device, adding_variants());
  Tuning tuning;
  tuning.set(device.info(), {"add", "f32 3, f32 3"}, "aligned");
  tuning.set(device.info(), {"add", "f32 2, f32 2"}, "removed since");
  CHECK(amount_added(device, add, {3, 0, f32, &tuning}) == 2);
  CHECK(amount_added(device, add, {3, 1, f32, &tuning}) == 1);
  CHECK(amount_added(device, add, {4, 0, f32, &tuning}) == 1);
  CHECK(amount_added(device, add, {2, 0, f32, &tuning}) == 1);
  const std::vector tensors = {device.allocate(12).tensor(f32, {3}),
                               device.allocate(12).tensor(f32, {3})};
  CHECK(add.tuning_key(tensors).problem == "f32 3, f32 3");
  CHECK(join(add.variants_for(tensors, {}, &tuning), " ") == "aligned short any");
}

TEST_CASE("if no variant accepts a launch the error says why for each") {
  const Device device = Device::cpu();
  const Bundle all = adding_variants();
  const Kernel add(device, Bundle::of_variants(
                               "add", {all.variants()[0], all.variants()[1], all.variants()[3]}));
  const Diagnostic error = error_of([&] { amount_added(device, add, {5, 1}); });
  CHECK(error.message == "add: no variant accepts these arguments");
  REQUIRE(error.notes.size() == 3);
  CHECK(has(error.notes[0], "short: n <= 4 does not hold (n = 5)"));
  CHECK(has(error.notes[1], "aligned: the address of 'y' must be a multiple of 16"));
  CHECK(has(error.notes[2], "double: 'x' must be f64, but is f32"));
  CHECK(has(error_of([&] { add.only("any"); }).message, "use short, aligned or double"));
}

TEST_CASE("a kernel of variants has the modules of them all") {
  const Kernel add(Device::cpu(), adding_variants());
  CHECK(add.modules().size() == 4);
  CHECK(has(error_of([&] { add.variable("total"); }).message, "no module of 'add'"));
}

TEST_CASE("a variant is passed over if its launch cannot be made") {
  Program tall = adding(1);
  tall.signature.grid[1] = symbol("n") * 65536;
  const Device device = Device::cpu();
  const Kernel add(
      device, Bundle::of_variants("add", {{"tall", Bundle(tall)}, {"any", Bundle(adding(2))}}));
  CHECK(amount_added(device, add, {4}) == 2);
}

TEST_CASE("a variant for another vendor is left out") {
  Bundle amd(amdgcn_saxpy("gfx942"));
  amd.add_signature_json(embedding_file("saxpy.json"));
  const Bundle both = Bundle::of_variants("saxpy", {{"amd", amd}, {"nvidia", saxpy_bundle()}});
  for (const Device& device : {Device::cpu(), Device::open("cpu:gfx942")}) {
    check_saxpy(device, Kernel(device, both));
  }
}

TEST_CASE("a variant for another GPU is left out", "[stand-in]") {
  NEEDS_STAND_IN();
  const Device device = Device::cuda();
  Program newer = adding(1);
  newer.text = replaced(replaced(newer.text, "sm_80", "sm_100a"), ".version 8.0", ".version 8.6");
  const BundleVariant blackwell = {"blackwell", Bundle(newer)};
  const Kernel add(device, Bundle::of_variants("add", {blackwell, {"any", Bundle(adding(2))}}));
  CHECK(amount_added(device, add, {4}) == 2);
  const Diagnostic error =
      error_of([&] { Kernel(device, Bundle::of_variants("add", {blackwell})); });
  CHECK(has(error.notes.at(0), "blackwell: this module is for sm_100a"));
}

TEST_CASE("variants may differ in whether they need a workspace") {
  const Program twice =
      in_sequence("twice", {{adding(10), {"x", "between"}}, {adding(20), {"between", "y"}}},
                  {{"between", Direction::output, f32, {symbol("n")}}});
  const Bundle bundle =
      Bundle::parse(Bundle::of_variants("add", {{"twice", Bundle(twice), symbol("n") > 4},
                                                {"once", Bundle(adding(1))}})
                        .bytes());
  CHECK(bundle.takes_workspace());
  CHECK(bundle.modules().size() == 3);
  const Device device = Device::cpu();
  const Kernel add(device, bundle);
  for (const auto& [n, bytes, amount] : {std::tuple{8, 32U, 30}, std::tuple{4, 0U, 1}}) {
    const Buffer y = device.allocate(32);
    std::vector tensors = {device.upload(std::vector<float>(8, 0)).tensor(f32, {n}),
                           y.tensor(f32, {n})};
    CHECK(add.workspace_bytes(tensors) == bytes);
    tensors.push_back(device.allocate(32).tensor(u8, {32}));
    add.launch(device.create_stream(), tensors);
    CHECK(y.download<float>().at(0) == static_cast<float>(amount));
  }
}

TEST_CASE("a bundle lists its variants and is written in the lowest version that holds it") {
  Bundle bundle = Bundle::parse(adding_variants().bytes(), "add.wsb");
  REQUIRE(bundle.variants().size() == 4);
  CHECK(bundle.variants()[0].name == "short");
  CHECK(to_string(bundle.variants()[0].condition) == "n <= 4");
  CHECK(bundle.variants()[3].bundle.text() == adding(4, f64).text);
  CHECK(bundle.variants()[3].bundle.signature().tensors[0].dtype == f64);
  CHECK(bundle.bytes().starts_with("warpsmith bundle 3\n"));
  CHECK(bundle.variants()[0].bundle.bytes().starts_with("warpsmith bundle 1\n"));
  CHECK(Bundle::parse(embedding_file("reduce.format2.wsb"))
            .bytes()
            .starts_with("warpsmith bundle 2\n"));
  CHECK(has(error_of([&] { Device::cpu().load(bundle); }).message, "each of its variants"));
  const StandInPtxas ptxas;
  bundle.assemble("sm_90a");
  const Bundle assembled = Bundle::parse(bundle.bytes());
  CHECK(assembled.target() == "sm_90a");
  CHECK(!assembled.modules()[3].machine_code().empty());
}

TEST_CASE("variants that do not belong together are refused") {
  const Bundle one(adding(1));
  const auto refusal = [](const std::vector<BundleVariant>& variants) {
    return error_of([&] { Bundle::of_variants("add", variants); }).message;
  };
  CHECK(has(refusal({}), "at least one"));
  CHECK(has(refusal({{"a", one}, {"a", one}}), "a name of its own"));
  CHECK(
      has(refusal({{"a", one}, {"b", saxpy_bundle()}}), "'b' takes (input x, inout y, scalar a)"));
  CHECK(has(refusal({{"a", Bundle(one.text())}}), "must have one signature"));
  CHECK(has(refusal({{"a", adding_variants()}}), "has variants itself"));
  CHECK(has(refusal({{"a", one, symbol("m") > 1}}), "nothing binds the symbol m"));
  CHECK(has(refusal({{"a", one, resident_clusters() > 1}}), "resident_clusters()"));
}

TEST_CASE("a described kernel lists its choices once for each kind of tuned call") {
  int listings = 0;
  const auto plan_of = [](int amount) {
    return Plan{"add" + std::to_string(amount), [=] { return adding(amount); }};
  };
  const KernelDescription add = {
      .name = "add",
      .summary = "",
      .tensors = {{"x", Direction::input, {symbol("n")}}, {"y", Direction::output, {symbol("n")}}},
      .plan = [&](const DeviceInfo&, const KernelCall&) { return plan_of(1); },
      .choices =
          [&](const DeviceInfo&, const KernelCall& call) {
            ++listings;
            return Choices{{"add", to_string(call.tensors[0].shape)},
                           {{"one", plan_of(1)}, {"two", plan_of(2)}}};
          }};
  const Device device = Device::cpu();
  const Buffer x = device.upload(std::vector<float>(4, 0));
  const Buffer y = device.allocate(16);
  Tuning tuning;
  const auto amount_for = [&](std::int64_t n) {
    const std::vector tensors = {x.tensor(f32, {n}), y.tensor(f32, {n})};
    add.launch(device.create_stream(), {.tensors = tensors, .tuning = &tuning});
    return y.download<float>().at(0);
  };
  tuning.set(device.info(), {"add", "[4]"}, "two");
  CHECK(std::vector{amount_for(4), amount_for(3), amount_for(4)} == std::vector<float>{2, 1, 2});
  CHECK(listings == 2);
  tuning.set(device.info(), {"add", "[4]"}, "one");
  CHECK(amount_for(4) == 1);
}

}  // namespace
}  // namespace warpsmith::test
