#include "interp/amdgcn/transfers.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include <fmt/core.h>

#include "interp/amdgcn/in_flight.hpp"
#include "interp/races/ordering.hpp"
#include "support/affixes.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::interp::gcn {
namespace {

using Words = std::array<std::uint32_t, 4>;

// A buffer's range is checked for each dword.
std::uint32_t bytes_in_range(const Target& target, std::uint32_t bytes) {
  return target.room >= bytes ? bytes : static_cast<std::uint32_t>(target.room / 4 * 4);
}

// gfx90a has a single L2 cache, so a release consists only of waiting for earlier stores. Tracking
// a release is slow, so the wait counts as one only in a workgroup that has stored before.
bool may_release(const Execution& execution) {
  const std::vector<Pending>& pending = wave_of(execution).pending;
  return std::ranges::count(pending, true, &Pending::is_in_vm) == 1 &&
         std::ranges::any_of(execution.block().warps,
                             [](const Warp& warp) { return wave_of(warp).has_stored; });
}

struct Load : Transfer {
  void operator()(Execution& execution) const {
    PollDigest digest;
    for_each_active(wave_of(execution).exec(), [&](unsigned lane) {
      const Target target = locate(execution, lane);
      for (const Piece& piece : pieces) {
        std::vector<Access> flawed;
        put(wave_of(execution), piece, lane,
            fetch(execution, lane, target, piece, &flawed, digest));
        if (!flawed.empty()) {
          mark(wave_of(execution), piece, lane, flawed.front());
        }
      }
    });
    if (strength != Strength::weak) {
      digest.finish(execution);
    }
  }

  Words fetch(Execution& execution, unsigned lane, Target target, const Piece& piece,
              std::vector<Access>* flawed, PollDigest& digest) const {
    Words words = {};
    target.address += piece.offset;
    const std::uint32_t size = bytes_in_range(target, width.bytes);
    if (size == 0) {
      return words;
    }
    Access access = access_to(execution, lane, target, size, Use::read);
    access.alignment = alignment;
    access.strength = strength;
    access.flawed = flawed;
    if (strength != Strength::weak) {
      acquire_at(execution.cluster, access);
    }
    const std::byte* bytes = execution.cluster.access(access);
    std::memcpy(words.data(), bytes, size);
    if (strength != Strength::weak) {
      digest.add(access, bytes);
    }
    if (width.is_signed) {
      words[0] = static_cast<std::uint32_t>(sign_extended(words[0], 8 * size));
    }
    return words;
  }

  int registers() const { return static_cast<int>(width.bytes + 3) / 4; }

  void put(Wave& wave, const Piece& piece, unsigned lane, Words words) const {
    if (width.half) {
      const unsigned shift = 16 * *width.half;
      const std::uint32_t old = keeps_other_half ? wave.vectors[piece.first_register][lane] : 0;
      words[0] = (words[0] & 0xFFFFU) << shift | (old & ~(0xFFFFU << shift));
    }
    for (int i = 0; i < registers(); ++i) {
      wave.vectors[piece.first_register + i][lane] = words.at(i);
    }
  }

  void mark(Wave& wave, const Piece& piece, unsigned lane, const Access& access) const {
    for (int i = 0; i < registers(); ++i) {
      UnwrittenLanes& held = wave.unwritten[piece.first_register + i];
      held = {held.lanes | WaveMask{1} << lane, access};
    }
  }

  bool keeps_other_half = false;
};

struct Store : Transfer {
  void operator()(Execution& execution) const {
    Wave& wave = wave_of(execution);
    const Epoch epoch = is_lds ? start_lds_write(execution, Agent::lds_write) : Epoch();
    // gfx90a sets a flag with a plain store.
    const bool is_flag =
        releases_by_waiting && std::has_single_bit(wave.exec()) && may_release(execution);
    for_each_active(wave.exec(), [&](unsigned lane) {
      const Target target = locate(execution, lane);
      const std::uint32_t size = bytes_in_range(target, width.bytes);
      for (std::size_t i = 0; i < pieces.size() && size > 0; ++i) {
        const Words words = words_of(wave, pieces[i], lane);
        Access access = access_to(
            execution, lane, {target.space, target.address + pieces[i].offset}, size, Use::write);
        access.alignment = alignment;
        access.strength = is_flag ? Strength::device : strength;
        access.epoch = epoch;
        access.incoming = reinterpret_cast<const std::byte*>(words.data());
        std::memcpy(execution.cluster.access(access), words.data(), size);
        if (access.strength != Strength::weak) {
          release_at(execution.cluster, access, is_flag);
        }
        wave.has_stored |= access.space == Space::global;
      }
    });
  }

  Words words_of(const Wave& wave, const Piece& piece, unsigned lane) const {
    Words words = {};
    for (std::uint32_t i = 0; 4 * i < width.bytes; ++i) {
      words.at(i) = wave.vectors[piece.first_register + i][lane] >> 16 * width.half.value_or(0);
    }
    return words;
  }

  bool is_lds = false;
  bool releases_by_waiting = false;
};

struct AtomicStep : Atomic {
  void operator()(Execution& execution) const {
    PollDigest digest;
    bool has_changed = false;
    const bool releases = releases_by_waiting && may_release(execution);
    for_each_active(wave_of(execution).exec(), [&](unsigned lane) {
      has_changed |= run_lane(execution, lane, releases, digest);
    });
    if (has_changed) {
      ++execution.cluster.progress;
      ++execution.cluster.changes;
    } else if (result) {
      digest.finish(execution);
    }
  }

  // Returns whether memory changed.
  bool run_lane(Execution& execution, unsigned lane, bool releases, PollDigest& digest) const {
    Wave& wave = wave_of(execution);
    const Target target = locate(execution, lane);
    const auto size = static_cast<std::uint32_t>(size_of(type));
    Bits old = 0;
    Bits updated = 0;
    if (target.room >= size) {
      Access access = access_to(execution, lane, target, size, Use::update);
      access.alignment = size;
      access.strength = Strength::device;
      if (result) {
        acquire_at(execution.cluster, access);
      }
      std::byte* memory = execution.cluster.access(access);
      digest.add(access, memory);
      std::memcpy(&old, memory, size);
      updated = update(old, data.value(wave, lane), second.value(wave, lane)) & low_bits(8 * size);
      std::memcpy(memory, &updated, size);
      release_at(execution.cluster, access, releases || access.space == Space::shared);
    }
    for (std::uint32_t i = 0; result && i < size / 4; ++i) {
      wave.vectors[*result + i][lane] = static_cast<std::uint32_t>(old >> (32 * i));
    }
    return updated != old;
  }

  bool releases_by_waiting = false;
};

}  // namespace

Target target_at(std::uint64_t address, bool is_flat) {
  for (const Space space : {Space::param, Space::shared, Space::local}) {
    if (address - window_of(space) < window_size && (is_flat || space == Space::param)) {
      return {space, address - window_of(space)};
    }
  }
  return {Space::global, address};
}

Access access_to(const Execution& execution, unsigned lane, Target target, std::uint32_t size,
                 Use use) {
  const Site site = site_of(execution, lane);
  if (target.space != Space::shared) {
    return {site, target.space, target.address, size, 1, use};
  }
  const auto offset = static_cast<std::uint32_t>(target.address);
  if (offset >= 1U << 20U) {
    stop(execution.cluster, site,
         {FindingKind::out_of_bounds,
          fmt::format("this accesses LDS at {:#x}, which is out of range", offset),
          "check the address and its bounds check"});
  }
  return {site, Space::shared, offset + std::uint64_t{shared_base}, size, 1, use};
}

std::optional<Width> width_named(std::string_view name) {
  static const std::map<std::string_view, std::uint32_t> sizes = {
      {"byte", 1},     {"ubyte", 1},     {"sbyte", 1},   {"short", 2},    {"ushort", 2},
      {"sshort", 2},   {"dword", 4},     {"dwordx2", 8}, {"dwordx3", 12}, {"dwordx4", 16},
      {"dwordx8", 32}, {"dwordx16", 64}, {"b8", 1},      {"u8", 1},       {"i8", 1},
      {"b16", 2},      {"u16", 2},       {"i16", 2},     {"b32", 4},      {"b64", 8},
      {"b96", 12},     {"b128", 16}};
  Width width;
  if (remove_suffix(name, "_d16_hi")) {
    width.half = 1;
  } else if (remove_suffix(name, "_d16")) {
    width.half = 0;
  }
  const auto found = sizes.find(name);
  if (found == sizes.end()) {
    return std::nullopt;
  }
  width.bytes = found->second;
  width.is_signed = name == "sbyte" || name == "sshort" || name.starts_with('i');
  return width;
}

Action load(const Decoder& in, Transfer transfer) {
  return Load{std::move(transfer), !in.image.has_ecc()};
}

Action store(const Decoder& in, Transfer transfer) {
  const bool is_lds = in.match().unit == amdgcn::Unit::lds;
  return Store{std::move(transfer), is_lds, !is_lds && amdgcn::is_before_cdna3(in.gpu())};
}

Action load_to_lds(Transfer transfer, std::int64_t offset) {
  return [offset, from = Load{std::move(transfer)}](Execution& execution) {
    const Wave& wave = wave_of(execution);
    const Epoch epoch = start_lds_write(execution, Agent::copy);
    const std::uint32_t size = std::max(from.width.bytes, 4U);
    const std::uint64_t slot = size == 12 ? 16 : size;
    PollDigest digest;
    for_each_active(wave.exec(), [&](unsigned lane) {
      const Words words =
          from.fetch(execution, lane, from.locate(execution, lane), {}, nullptr, digest);
      const Bits address = (wave.scalar(amdgcn::scalar::m0) & 0x3FFFFU) + offset + lane * slot;
      Access access = access_to(execution, lane, {Space::shared, address}, size, Use::write);
      access.epoch = epoch;
      access.incoming = reinterpret_cast<const std::byte*>(words.data());
      std::memcpy(execution.cluster.access(access), words.data(), size);
    });
  };
}

Update update_named(std::string_view name, Type type) {
  using Kind = AtomicOperation::Kind;
  static const std::map<std::string_view, Kind> kinds = {
      {"add", Kind::add},   {"min", Kind::min},    {"max", Kind::max}, {"inc", Kind::inc},
      {"dec", Kind::dec},   {"and", Kind::and_},   {"or", Kind::or_},  {"xor", Kind::xor_},
      {"swap", Kind::exch}, {"wrxchg", Kind::exch}};
  if (const auto found = kinds.find(name); found != kinds.end()) {
    return
        [operation = AtomicOperation{found->second, type}](Bits old, Bits data, Bits /*second*/) {
          return operation.apply(old, data);
        };
  }
  static const std::map<std::string_view, Bits (*)(Bits, Bits, Bits)> others = {
      {"sub", [](Bits old, Bits data, Bits /*second*/) { return old - data; }},
      {"rsub", [](Bits old, Bits data, Bits /*second*/) { return data - old; }},
      {"mskor", [](Bits old, Bits mask, Bits bits) { return (old & ~mask) | bits; }},
      {"cmpswap", [](Bits old, Bits data, Bits wanted) { return old == wanted ? data : old; }},
      {"cmpst", [](Bits old, Bits wanted, Bits data) { return old == wanted ? data : old; }}};
  const auto found = others.find(name);
  return found != others.end() && !is_float(type) ? found->second : Update();
}

Action atomic(const Decoder& in, Atomic atomic) {
  if (!atomic.update) {
    in.unsupported();
  }
  return AtomicStep{std::move(atomic), amdgcn::is_before_cdna3(in.gpu())};
}

}  // namespace warpsmith::interp::gcn
