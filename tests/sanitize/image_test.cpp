// Choosing and reading the PTX of fat binaries and cubins.
#include "sanitize/binary/image.hpp"

#include <cstring>

#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include "sanitize/binary/link.hpp"
#include "sanitize/sanitizing.hpp"
#include "warpsmith/ptx/check.hpp"

namespace warpsmith::test {
namespace {

using sanitize::ptx_at;
using sanitize::ptx_in;

// Where the fields of a fat binary's size and of its first entry are.
constexpr std::size_t entries_size = 8;
constexpr std::size_t header_size = 20;
constexpr std::size_t padded_size = 24;
constexpr std::size_t packed_size = 32;
constexpr std::size_t unpacked_size = 72;

std::string image_of(Words flags) {
  flags.push_back(sanitize_source("command/reverse.cu"));
  return read_file(built_by_nvcc(flags));
}

std::string packed_as(const std::string& mode) {
  return image_of(
      {"-fatbin", "-gencode=arch=compute_90a,code=compute_90a", "-compress-mode=" + mode});
}

template <class T>
std::string patched(std::string image, std::size_t offset, T value) {
  std::memcpy(&image.at(offset), &value, sizeof value);
  return image;
}

Diagnostic refusal_of(const std::string& image, const char* target = "sm_90a") {
  return error_of([&] { ptx_in(image, Target(target)); });
}

TEST_CASE("PTX is the same whether it is plain, LZ4 or Zstandard") {
  NEEDS_TOOL("nvcc");
  const Target hopper("sm_90a");
  const std::string plain = ptx_in(packed_as("none"), hopper).ptx;
  CHECK(has(plain, ".entry _Z5twicePi"));
  CHECK(has(packed_as("size"), "\x28\xB5\x2F\xFD"));
  CHECK(ptx_in(packed_as("size"), hopper).ptx == plain);
  CHECK(packed_as("speed").size() < plain.size());
  CHECK(ptx_in(packed_as("speed"), hopper).ptx == plain);
}

TEST_CASE("the PTX is that which the driver would choose") {
  NEEDS_TOOL("nvcc");
  Words flags = {"-fatbin", "-gencode=arch=compute_86,code=sm_86"};
  for (const char* sm : {"90a", "80", "100f", "90"}) {
    flags.push_back(fmt::format("-gencode=arch=compute_{0},code=compute_{0}", sm));
  }
  const std::string image = image_of(flags);
  const auto is_chosen = [&](const char* target, const std::string& expected) {
    return has(ptx_in(image, Target(target)).ptx, ".target " + expected + "\n");
  };
  CHECK(is_chosen("sm_80", "sm_80"));
  CHECK(is_chosen("sm_89", "sm_80"));
  CHECK(is_chosen("sm_90a", "sm_90a"));
  CHECK(is_chosen("sm_103a", "sm_100f"));
  CHECK(is_chosen("sm_120", "sm_90"));
  CHECK(refusal_of(image, "sm_75").kind == FindingKind::target);

  CHECK(ptx_in(image, Target("sm_80")).warnings.empty());
  CHECK(ptx_in(image, Target("sm_90a")).warnings.empty());
  CHECK(has(ptx_in(image, Target("sm_89")).warnings.at(0).message, "machine code for sm_86"));
}

TEST_CASE("plain PTX is taken as it is, if the target can run it") {
  const std::string text = "// .target sm_1\n/* a */ .version 8.7\r\n.target sm_100a, debug\n";
  CHECK(ptx_at(text.c_str(), Target("sm_100a")).ptx == text);
  CHECK(has(refusal_of(text).notes.at(0), "pass --target sm_100a"));
  CHECK(refusal_of("").kind == FindingKind::binary);
  CHECK(refusal_of("no code").kind == FindingKind::binary);
}

TEST_CASE("a fat binary with a false size is refused as damaged") {
  NEEDS_TOOL("nvcc");
  for (const char* mode : {"speed", "size"}) {
    const std::string image = packed_as(mode);
    for (const std::string& damaged :
         {patched(image, entries_size, ~std::uint64_t{0}), patched(image, header_size, 0U),
          patched(image, header_size, ~0U), patched(image, padded_size, ~std::uint64_t{0}),
          patched(image, packed_size, ~0U), patched(image, packed_size, 40U),
          patched(image, unpacked_size, std::uint64_t{1} << 40U),
          patched(image, unpacked_size, std::uint64_t{1} << 30U),
          patched(image, unpacked_size, std::uint64_t{7}), image.substr(0, image.size() - 1)}) {
      const Diagnostic refusal = refusal_of(damaged);
      CHECK(refusal.kind == FindingKind::binary);
      CHECK(has(refusal.message, "damaged"));
    }
  }
}

TEST_CASE("an image with no size is read only as far as memory is mapped") {
  NEEDS_TOOL("nvcc");
  const auto page = static_cast<std::size_t>(getpagesize());
  auto* pages = static_cast<char*>(
      mmap(nullptr, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  char* unreadable = pages + page;
  REQUIRE(mprotect(unreadable, page, PROT_NONE) == 0);
  const auto kind_at = [](const void* image) {
    return error_of([&] { ptx_at(image, Target("sm_90a")); }).kind;
  };
  for (const std::string& image : {packed_as("size"), image_of({"-cubin", "-lineinfo"})}) {
    std::memcpy(unreadable - 200, image.data(), 200);
    CHECK(kind_at(unreadable - 200) == FindingKind::binary);
  }
  CHECK(kind_at(unreadable) == FindingKind::binary);
  for (const std::uint32_t version : {1, 2}) {
    const struct {
      std::uint32_t magic;
      std::uint32_t version;
      const void* fat_binary;
      const void* objects;
    } wrapper = {0x466243B1, version, unreadable, unreadable};
    CHECK(kind_at(&wrapper) == FindingKind::binary);
  }
  munmap(pages, 2 * page);
}

TEST_CASE("the PTX of a cubin is valid, and one without any says what to change") {
  NEEDS_TOOL("nvcc");
  const std::string ptx = ptx_in(image_of({"-cubin", "-lineinfo"}), Target("sm_80")).ptx;
  CHECK(has(ptx, "inlined_at"));
  CHECK(assemble(ptx, "sm_80", {"-lineinfo"}).is_accepted);
  CHECK(has(refusal_of(image_of({"-cubin"})).notes.at(0), "-lineinfo"));
}

TEST_CASE("linking prefers a strong definition, and declares each name before its use") {
  const std::string header = ".version 8.0\n.target sm_80\n.address_size 64\n";
  const std::string first = header + R"(
    .extern .global .u64 middle;
    .visible .global .u64 outer = generic(middle);
    .weak .global .u32 value = 1;
    .global .u32 own = 3;
    .extern .shared .b8 ret[];
    .extern .func later();
    .visible .entry start() { call later; ret; })";
  const std::string second = R"(.version 8.3
    .target sm_90
    .address_size 64
    .visible .global .u32 value = 2;
    .global .u32 own = 4;
    .extern .shared .b32 ret[];
    .visible .global .u64 middle = generic(own);
    .visible .func later() { ret; })";
  const std::string linked = sanitize::link_ptx({first, second});
  INFO(linked);
  CHECK(linked.starts_with(".version 8.3\n.target sm_90\n"));
  CHECK(has(linked, "value = 2"));
  CHECK(linked.find("value = 1") == std::string::npos);
  CHECK(has(linked, "own$object2 = 4"));
  CHECK(has(linked, "middle = generic(own$object2)"));
  CHECK(ptx::check(linked, "linked.ptx").empty());
}

}  // namespace
}  // namespace warpsmith::test
