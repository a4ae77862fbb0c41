// A module is known by all of its code, whichever files that lies in.
#include "embedding/fixtures.hpp"
#include "harness/texts.hpp"
#include "support/host/stored_file.hpp"

namespace warpsmith::test {
namespace {

// A saxpy that stores VALUE in y, and takes that from a guarded file which includes itself.
struct IncludingModule {
  IncludingModule() {
    folder.write("defs.inc",
                 "\xEF\xBB\xBF.ifndef GUARD\r\n.set GUARD, 1\r\n.include \"defs.inc\" ; again\r\n"
                 "here: .INCLUDE \"value.inc\"\r\n.endif");
    set_value(9);
  }

  void set_value(int value) const {
    folder.write("value.inc", ".set VALUE, " + std::to_string(value));
  }

  TempFolder folder;
  std::string name = folder.path() / "k.s";
  std::string text =
      ".include \"defs.inc\"\n" +
      replaced(amdgcn_saxpy("gfx942"), "v_fma_f32 v2, s8, v1, v2", "v_mov_b32 v2, VALUE");
};

int value_stored(const Device& device, const LoadedModule& module) {
  const Buffer x = device.upload(std::vector{0});
  const Buffer y = device.upload(std::vector{0});
  const Stream stream = device.create_stream();
  stream.launch(module.function("saxpy"), {.block = {32}}, {0.0F, x.data(), y.data(), 1U});
  stream.synchronize();
  return y.download<int>()[0];
}

void check_follows_changes(const std::function<Device(const ModuleOptions&)>& open) {
  const IncludingModule module;
  const ModuleOptions options = {.cache_folder = module.folder.path() / "cache"};
  const Device device = open(options);
  CHECK(value_stored(device, device.load(module.text, module.name)) == 9);
  module.set_value(5);
  CHECK(value_stored(device, device.load(module.text, module.name)) == 5);
  module.set_value(7);
  const Device later = open(options);
  CHECK(value_stored(later, later.load(module.text, module.name)) == 7);
}

TEST_CASE("a load sees a changed included file") {
  check_follows_changes([](const ModuleOptions& options) { return Device::cpu({}, options); });
}

TEST_CASE("a load on an AMD GPU sees a changed included file", "[.hip]") {
  NEEDS_STAND_IN();
  NEEDS_TOOL("ld.lld-22");
  NEEDS_TOOL("llvm-objdump-22");
  check_follows_changes([](const ModuleOptions& options) { return Device::hip(0, options); });
}

TEST_CASE("a bundle holds the files that its text includes") {
  const IncludingModule module;
  const Bundle bundle(module.text, module.name);
  module.set_value(5);
  bundle.write(module.folder.path() / "k.wsb");
  const Device device = Device::cpu();
  CHECK(value_stored(device, device.load(bundle)) == 9);
  CHECK(value_stored(device, device.load(Bundle::read(module.folder.path() / "k.wsb"))) == 9);
}

TEST_CASE("a bundle that cannot be whole is refused") {
  const IncludingModule module;
  const auto refusal = [&](const std::string& more) {
    return error_of([&] { Bundle(module.text + more, module.name); }).message;
  };
  CHECK(has(refusal(".text\n.incbin \"value.inc\"\n"), "all of its own data"));
  CHECK(has(refusal(".rept 1\n.include \"value.inc\"\n.endr\n"), "out of its macro or loop"));
}

TEST_CASE("a bundle that was stored without its included files opens, and is written whole") {
  const IncludingModule module;
  const std::string stored = SectionFormat{FindingKind::bundle, 1}.pack({{"text", module.text}});
  std::string heard;
  set_warning_handler([&](const Diagnostic& warning) { heard += warning.message; });
  const std::string whole = Bundle::parse(stored, module.name).bytes();
  set_warning_handler({});
  CHECK(has(heard, "they were read from beside it"));
  module.set_value(5);
  const Device device = Device::cpu();
  CHECK(value_stored(device, device.load(Bundle::parse(whole, module.name))) == 9);
}

}  // namespace
}  // namespace warpsmith::test
