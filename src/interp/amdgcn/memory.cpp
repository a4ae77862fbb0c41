// Decodes each family of memory instructions: its mnemonics, and how it computes an address.
#include <cstring>
#include <utility>

#include "interp/amdgcn/launch.hpp"
#include "interp/amdgcn/transfers.hpp"
#include "interp/races/ordering.hpp"
#include "support/affixes.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::interp::gcn {
namespace {

using std::uint32_t;
using std::uint64_t;

Width require_width(const Decoder& in, std::string_view name) {
  const std::optional<Width> width = width_named(name);
  if (!width) {
    in.unsupported();
  }
  return *width;
}

// The four SGPRs that describe a buffer.
struct Buffer {
  Buffer(const Wave& wave, int first)
      : base(wave.scalar(first, 2) & low_bits(48)),
        stride(wave.scalar(first + 1) >> 16U & low_bits(14)),
        records(wave.scalar(first + 2)),
        is_swizzled(wave.scalar(first + 1) >> 31U != 0 ||
                    (wave.scalar(first + 3) & adds_lane) != 0) {}

  uint64_t room_at(uint64_t offset) const { return offset < records ? records - offset : 0; }

  uint64_t base;
  uint64_t stride;
  uint64_t records;
  bool is_swizzled;
};

// LLVM's documents say that the range check leaves out the scalar offset, but on a gfx950 it has
// been seen to count.
void warn_of_scalar_offset(const Execution& execution, unsigned lane) {
  const Occurrence found = {.kind = FindingKind::out_of_bounds,
                            .site = site_of(execution, lane),
                            .severity = Severity::warning};
  report(execution.cluster, found, [] {
    return Explanation{
        "this access is within its buffer only if the range check leaves out the scalar offset, "
        "and GPUs differ on that",
        "add that offset to the buffer's base or to the lane's offset instead"};
  });
}

// The range check includes the lane's offset and the instruction's, but not the scalar offset.
Locator buffer_locator(Decoder& in, std::int64_t fixed) {
  const bool has_index = in.take_flag("idxen");
  const bool has_offset = in.take_flag("offen");
  return [=, first = in.range("srsrc").first, own = in.source("vaddr"),
          uniform = in.source("soffset")](const Execution& execution, unsigned lane) -> Target {
    const Wave& wave = wave_of(execution);
    const Buffer buffer(wave, first);
    const Bits parts = own.value(wave, lane);
    const uint64_t index = has_index ? static_cast<uint32_t>(parts) : 0;
    const auto offset =
        static_cast<uint32_t>((has_offset ? parts >> (has_index ? 32 : 0) : 0) + fixed);
    const auto scalar = static_cast<uint32_t>(uniform.value(wave));
    if (buffer.is_swizzled && buffer.base >> 32U == scratch_base >> 32U) {
      // The scalar offset counts the bytes of all lanes.
      const uint64_t frame = (buffer.base - scratch_base + scalar) / wave_size;
      return {Space::local, static_cast<uint32_t>(frame + offset)};
    }
    if (buffer.is_swizzled) {
      stop(execution.cluster, site_of(execution, lane),
           {FindingKind::unsupported,
            "the CPU device does not support swizzled buffers, except for scratch memory",
            "clear the descriptor's bits 63 and 119, or run this kernel on a GPU"});
    }
    Target target = target_at(buffer.base + scalar + index * buffer.stride + offset);
    const bool is_structured = has_index && buffer.stride != 0;
    const uint64_t record_room = index < buffer.records ? target.room : 0;
    target.room = is_structured ? record_room : buffer.room_at(offset);
    if (!is_structured && target.room > 0 && buffer.room_at(uint64_t{offset} + scalar) == 0) {
      warn_of_scalar_offset(execution, lane);
    }
    return target;
  };
}

Locator locator_of(Decoder& in, std::string_view family, std::int64_t fixed) {
  if (family == "buffer") {
    return buffer_locator(in, fixed);
  }
  return [=, own = in.source("vaddr"), base = in.source("saddr")](const Execution& execution,
                                                                  unsigned lane) {
    const Wave& wave = wave_of(execution);
    const uint64_t address = base.value(wave) + own.value(wave, lane) + fixed;
    return family == "scratch" ? Target{Space::local, static_cast<uint32_t>(address)}
                               : target_at(address, family == "flat");
  };
}

// Takes the cache modifiers, which give the scope in which a load or a store is coherent.
Strength take_strength(Decoder& in) {
  if (in.take_flag("sc1") || in.take_flag("glc")) {
    return Strength::device;
  }
  return in.take_flag("sc0") ? Strength::block : Strength::weak;
}

// Compilers start a compare-and-swap loop with a plain load, whose value is only a first guess.
bool seeds_a_swap(const Decoder& in) {
  const auto later = std::span(in.image.program.steps).subspan(in.index + 1);
  const auto next = std::ranges::find(later, in.match().unit,
                                      [](const amdgcn::Step& step) { return step.match.unit; });
  if (next == later.end() || next->match.name.find("_atomic_cmpswap") == std::string_view::npos) {
    return false;
  }
  const BoundOperand* address = in.find("vaddr");
  return address != nullptr &&
         next->instruction.operands.at(1).registers == address->operand->registers;
}

// "smin_x2" becomes "min" and s64, and "pk_add_f16" becomes "add" and f16x2.
Type take_atomic_type(std::string_view& name) {
  const bool is_pair = remove_prefix(name, "pk_");
  const std::string_view suffix = cut(name, "_");
  if (is_pair) {
    return suffix.ends_with("bf16") ? bf16x2 : f16x2;
  }
  const bool is_signed = (name == "smin" || name == "smax") && remove_prefix(name, "s");
  remove_prefix(name, "u");
  const std::string_view type = suffix.substr(suffix.starts_with("rtn_") ? 4 : 0);
  if (type.starts_with('f')) {
    return type == "f32" ? f32 : f64;
  }
  const bool is_wide = type == "x2" || type.ends_with("64");
  if (is_signed || type.starts_with('i')) {
    return is_wide ? s64 : s32;
  }
  return is_wide ? u64 : u32;
}

Source registers_at(int first, Type type) {
  Source source;
  source.kind = Source::Kind::vector;
  source.first = first;
  source.count = size_of(type) / 4;
  return source;
}

Action decode_vector_atomic(Decoder& in, std::string_view name, Locator locate) {
  const Type type = take_atomic_type(name);
  const int data = in.range("vdata").first;
  Atomic step = {std::move(locate), type, update_named(name, type), registers_at(data, type)};
  if (name == "cmpswap") {
    step.second = registers_at(data + size_of(type) / 4, type);
  }
  if (in.operands()[0].spec->is_written) {
    step.result = in.range(in.operands()[0]).first;
  }
  return atomic(in, std::move(step));
}

Action decode_lds_atomic(const Decoder& in, std::string_view name, Locator locate) {
  const Type type = take_atomic_type(name);
  const bool has_two = in.find("vdata0") != nullptr;
  Atomic step = {std::move(locate), type, update_named(name, type),
                 in.source(has_two ? "vdata0" : "vdata"), in.source("vdata1")};
  if (in.find("vdst") != nullptr) {
    step.result = in.range("vdst").first;
  }
  return atomic(in, std::move(step));
}

}  // namespace

Action decode_vector_memory(Decoder& in) {
  if (in.name() == "buffer_wbl2") {
    return [](Execution& execution) {
      fence(execution, Strength::device);
    };
  }
  std::string_view family = in.name();
  std::string_view verb = cut(family, "_");
  std::string_view rest = cut(verb, "_");
  if (family == "tbuffer" || family == "image" || in.name() == "buffer_store_lds_dword") {
    in.unsupported();
  }
  const std::int64_t offset = in.take_number("offset") + in.take_number("inst_offset");
  Locator locate = locator_of(in, family, offset);
  if (verb == "atomic") {
    return decode_vector_atomic(in, rest, std::move(locate));
  }
  remove_prefix(rest, "lds_");
  Transfer transfer = {std::move(locate), require_width(in, rest)};
  transfer.strength = take_strength(in);
  if (verb == "load" && seeds_a_swap(in)) {
    transfer.strength = Strength::device;
  }
  if (in.match().is_load_to_lds) {
    in.take("lds");
    return load_to_lds(std::move(transfer), offset);
  }
  transfer.pieces = {{in.range(verb == "load" ? "vdst" : "vdata").first}};
  return verb == "load" ? load(in, std::move(transfer)) : store(in, std::move(transfer));
}

Action decode_lds(Decoder& in) {
  const std::string_view name = in.name().substr(3);
  std::string_view verb = name;
  std::string_view rest = cut(verb, "_");
  const bool is_by_lane = remove_prefix(rest, "addtid_");
  Locator locate = [is_by_lane, own = in.source("vaddr"), fixed = in.take_number("offset")](
                       const Execution& execution, unsigned lane) {
    const Wave& wave = wave_of(execution);
    const Bits by_lane = (wave.scalar(amdgcn::scalar::m0) & 0xFFFFU) + Bits{4} * lane;
    return Target{Space::shared, (is_by_lane ? by_lane : own.value(wave, lane)) + fixed};
  };
  const bool reads = remove_prefix(verb, "read");
  if (!reads && !remove_prefix(verb, "write")) {
    return decode_lds_atomic(in, name, std::move(locate));
  }
  Transfer transfer = {std::move(locate), require_width(in, rest)};
  if (verb.empty()) {
    transfer.pieces = {{in.range(reads ? "vdst" : "vdata").first}};
  } else {
    const uint32_t bytes = transfer.width.bytes;
    const std::int64_t unit = verb == "2st64" ? 64 * bytes : bytes;
    const int first = in.range(reads ? "vdst" : "vdata0").first;
    const int second = reads ? first + static_cast<int>(bytes / 4) : in.range("vdata1").first;
    transfer.pieces = {{first, static_cast<uint64_t>(unit * in.take_number("offset0"))},
                       {second, static_cast<uint64_t>(unit * in.take_number("offset1"))}};
  }
  return reads ? load(in, std::move(transfer)) : store(in, std::move(transfer));
}

Action decode_scalar_memory(Decoder& in) {
  std::string_view name = in.name();
  if (name.ends_with("time")) {
    return [to = in.range("sdst").first](Execution& execution) {
      wave_of(execution).set_scalar(to, 2, execution.cluster.steps_run);
    };
  }
  const bool is_buffer = remove_prefix(name, "s_buffer_load_");
  if (!is_buffer && !remove_prefix(name, "s_load_")) {
    in.unsupported();
  }
  const uint64_t fixed = in.source("offset").constant + in.take_number("offset");
  return [=, to = in.range("sdst"), base = in.range("sbase").first, own = in.source("soffset"),
          strength = take_strength(in)](Execution& execution) {
    Wave& wave = wave_of(execution);
    const uint64_t offset = own.value(wave) + fixed;
    const uint64_t bytes = uint64_t{4} * to.count;
    const uint64_t size =
        is_buffer ? std::min(Buffer(wave, base).room_at(offset) / 4 * 4, bytes) : bytes;
    const uint64_t start = is_buffer ? Buffer(wave, base).base : wave.scalar(base, 2);
    std::fill_n(wave.scalars.begin() + to.first, to.count, 0);
    if (size == 0) {
      return;
    }
    Access access = access_to(execution, site_of(execution).wave_lane, target_at(start + offset),
                              static_cast<uint32_t>(size), Use::read);
    access.alignment = 4;
    access.strength = strength;
    std::memcpy(&wave.scalars.at(to.first), execution.cluster.access(access), size);
  };
}

}  // namespace warpsmith::interp::gcn
