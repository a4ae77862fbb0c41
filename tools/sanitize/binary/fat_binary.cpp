#include "sanitize/binary/fat_binary.hpp"

#include <fmt/core.h>
#include <lz4.h>
#include <zstd.h>

#include "sanitize/binary/bytes.hpp"

namespace warpsmith::sanitize {
namespace {

struct FatHeader {
  std::uint32_t magic;
  std::uint16_t version;
  std::uint16_t header_bytes;
  std::uint64_t entry_bytes;
};

struct EntryHeader {
  std::uint16_t kind;
  std::uint16_t version;
  std::uint32_t header_bytes;
  std::uint64_t padded_bytes;
  std::uint32_t packed_bytes;
  std::uint32_t options_offset;
  std::uint32_t code_version;
  std::uint32_t architecture;
  std::uint32_t source_offset;
  std::uint32_t source_bytes;
  std::uint64_t flags;
  std::uint64_t unused;
  std::uint64_t unpacked_bytes;
};
static_assert(sizeof(EntryHeader) == 64);

constexpr std::uint16_t ptx_kind = 1;
constexpr std::uint16_t cubin_kind = 2;
constexpr std::uint64_t lz4_flag = 0x2000;
constexpr std::uint64_t zstd_flag = 0x8000;
constexpr std::uint64_t specific_flag = 0x10'0000;
constexpr std::uint64_t family_flag = 0x20'0000;

FatEntry::Kind kind_of(const EntryHeader& header) {
  if (header.kind == ptx_kind) {
    return FatEntry::Kind::ptx;
  }
  return header.kind == cubin_kind ? FatEntry::Kind::cubin : FatEntry::Kind::other;
}

Architecture::Reach reach_of(const EntryHeader& header) {
  if ((header.flags & specific_flag) != 0) {
    return Architecture::Reach::specific;
  }
  return (header.flags & family_flag) != 0 ? Architecture::Reach::family
                                           : Architecture::Reach::later;
}

FatEntry::Packing packing_of(const EntryHeader& header) {
  if ((header.flags & zstd_flag) != 0) {
    return FatEntry::Packing::zstd;
  }
  return (header.flags & lz4_flag) != 0 ? FatEntry::Packing::lz4 : FatEntry::Packing::none;
}

FatEntry take_entry(std::string_view& bytes) {
  const auto header = read_at<EntryHeader>(bytes, 0, "the header of a fat binary's entry");
  if (header.header_bytes < sizeof header) {
    fail_damaged(fmt::format("a fat binary's entry has a header of {} bytes", header.header_bytes));
  }
  const std::string_view padded =
      slice(bytes, header.header_bytes, header.padded_bytes, "a fat binary's entry");
  const std::string_view source =
      slice(bytes, header.source_offset, header.source_bytes, "the name of a fat binary's entry");
  bytes.remove_prefix(header.header_bytes + padded.size());
  const FatEntry::Packing packing = packing_of(header);
  const bool is_packed = packing != FatEntry::Packing::none;
  return {.kind = kind_of(header),
          .architecture = {header.architecture, reach_of(header)},
          .source = source,
          .packing = packing,
          .payload = is_packed ? slice(padded, 0, header.packed_bytes, "compressed code") : padded,
          .unpacked_bytes = is_packed ? header.unpacked_bytes : padded.size()};
}

std::string unpack_lz4(std::string_view packed, std::uint64_t size) {
  constexpr std::uint64_t best_ratio = 255;  // One byte of a block adds at most this to a match.
  if (size > packed.size() * best_ratio || packed.size() > LZ4_MAX_INPUT_SIZE) {
    fail_damaged(fmt::format("{} bytes of LZ4 cannot hold {}", packed.size(), size));
  }
  std::string bytes(size, '\0');
  const int made = LZ4_decompress_safe(packed.data(), bytes.data(), static_cast<int>(packed.size()),
                                       static_cast<int>(size));
  if (made < 0) {
    fail_damaged("LZ4 cannot decompress it");
  }
  bytes.resize(static_cast<std::size_t>(made));
  return bytes;
}

std::string unpack_zstd(std::string_view packed, std::uint64_t size) {
  constexpr std::uint64_t best_ratio = 32768;  // A block of 4 bytes can repeat one for 128 KiB.
  const std::uint64_t in_frame = ZSTD_getFrameContentSize(packed.data(), packed.size());
  if (size > packed.size() * best_ratio ||
      (in_frame != size && in_frame != ZSTD_CONTENTSIZE_UNKNOWN)) {
    fail_damaged(fmt::format("it has no Zstandard frame of the {} bytes that it claims", size));
  }
  std::string bytes(size, '\0');
  const std::size_t made = ZSTD_decompress(bytes.data(), size, packed.data(), packed.size());
  if (ZSTD_isError(made) != 0) {
    fail_damaged(fmt::format("Zstandard cannot decompress it ({})", ZSTD_getErrorName(made)));
  }
  bytes.resize(made);
  return bytes;
}

}  // namespace

std::string FatEntry::unpacked() const {
  require_code_size(unpacked_bytes);
  if (packing == Packing::none) {
    return std::string(payload);
  }
  std::string bytes = packing == Packing::lz4 ? unpack_lz4(payload, unpacked_bytes)
                                              : unpack_zstd(payload, unpacked_bytes);
  if (bytes.size() != unpacked_bytes) {
    fail_damaged(fmt::format("a fat binary's entry does not decompress to the {} bytes it claims",
                             unpacked_bytes));
  }
  return bytes;
}

bool is_fat_binary(std::string_view bytes) {
  return bytes.starts_with("\x50\xED\x55\xBA");
}

std::vector<FatEntry> take_fat_binary(std::string_view& bytes) {
  const auto header = read_at<FatHeader>(bytes, 0, "a fat binary's header");
  if (!is_fat_binary(bytes) || header.header_bytes < sizeof header) {
    fail_damaged("a fat binary does not start with its header");
  }
  std::string_view rest = slice(bytes, header.header_bytes, header.entry_bytes, "a fat binary");
  bytes.remove_prefix(header.header_bytes + rest.size());
  std::vector<FatEntry> entries;
  while (!rest.empty()) {
    entries.push_back(take_entry(rest));
  }
  return entries;
}

}  // namespace warpsmith::sanitize
