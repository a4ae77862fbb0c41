// ldmatrix, stmatrix and movmatrix.
#include <algorithm>
#include <cstring>

#include "interp/bits.hpp"
#include "interp/ptx/matrix/matrix_operands.hpp"

namespace warpsmith::interp {
namespace {

using RowBytes = std::array<std::byte, 16>;

enum class MatrixShape : std::uint8_t { m8n8, m8n8_transposed, m16n8, m16n16 };

// Where a byte of a register is in shared memory. Lane `row` gives the row's address.
struct RowPlace {
  unsigned row;
  unsigned byte;
};

// Lane 4g + q holds a part of row g, or in the transposed shapes, of column g. The rows of an m8n16
// matrix of bytes are laid out as those of m8n8.
RowPlace place_of(MatrixShape shape, unsigned fragment, unsigned lane, unsigned byte) {
  const unsigned g = lane / 4;
  const unsigned q = lane % 4;
  switch (shape) {
    case MatrixShape::m8n8:
      return {8 * fragment + g, 4 * q + byte};
    case MatrixShape::m8n8_transposed:
      return {8 * fragment + 2 * q + byte / 2, 2 * g + byte % 2};
    case MatrixShape::m16n8:
      return {8 * fragment + 2 * q + byte % 2, g + 8 * (byte / 2)};
    default:
      return {16 * (fragment / 2) + 4 * q + byte, g + 8 * (fragment % 2)};
  }
}

// Gives each of a row's 16 packed elements the low bits of a byte.
RowBytes widened_row(const RowBytes& packed, unsigned element_bits) {
  RowBytes row = {};
  for (unsigned i = 0; i < row.size(); ++i) {
    const Bits element = packed_element(packed.data(), element_bits, i) & low_bits(element_bits);
    row.at(i) = static_cast<std::byte>(element);
  }
  return row;
}

struct MatrixTransfer {
  bool is_store;
  MatrixShape shape;
  unsigned packed_bits = 0;  // The width of an element that a load widens to a byte, or 0.
  AddressOperand address = {};
  std::vector<Slot> fragments = {};
  std::vector<std::uint16_t> offsets = {};  // In the rows, for each fragment, lane and byte.

  void operator()(Execution& execution) const {
    if (!gather_whole_warp(execution)) {
      return;
    }
    std::array<RowBytes, warp_size> rows = {};
    const auto count = static_cast<unsigned>(8 * fragments.size());
    if (!is_store) {
      load_rows(execution, std::span(rows).first(count));
    }
    move_bytes(execution, std::as_writable_bytes(std::span(rows)));
    for (unsigned lane = 0; is_store && lane < count; ++lane) {
      Access access = row_access(execution, lane);
      access.incoming = rows[lane].data();
      std::memcpy(execution.cluster.access(access), access.incoming, sizeof(RowBytes));
    }
    execution.gather_warp();
  }

  Access row_access(const Execution& execution, unsigned lane) const {
    Access access =
        address.access(execution, lane, sizeof(RowBytes), is_store ? Use::write : Use::read);
    access.path = Path::matrix;
    return access;
  }

  void load_rows(Execution& execution, std::span<RowBytes> rows) const {
    std::vector<Access> flawed;
    for (unsigned lane = 0; lane < rows.size(); ++lane) {
      Access access = row_access(execution, lane);
      access.flawed = &flawed;
      std::memcpy(rows[lane].data(), execution.cluster.access(access), sizeof(RowBytes));
      if (packed_bits != 0) {
        rows[lane] = widened_row(rows[lane], packed_bits);
      }
    }
    ValueFlow& values = values_of(execution);
    values.start_load(execution);
    if (flawed.empty()) {
      return;
    }
    const Undefined undefined = values.from_memory(execution, flawed, all_lanes);
    LaneMask flawed_rows = 0;
    for (const Access& piece : flawed) {
      flawed_rows |= piece.site.lanes;
    }
    for (unsigned j = 0; j < fragments.size(); ++j) {
      const LaneMask holders = lanes_with(all_lanes, [&](unsigned lane) {
        return std::ranges::any_of(std::array{0U, 1U, 2U, 3U}, [&](unsigned byte) {
          return (flawed_rows & lane_bit(place_of(shape, j, lane, byte).row)) != 0;
        });
      });
      values.set_undefined(fragments[j], holders, undefined);
    }
  }

  // A GEMM's main loop runs this, so it moves as many bytes at once as the shape keeps together.
  void move_bytes(const Execution& execution, std::span<std::byte> rows) const {
    switch (shape) {
      case MatrixShape::m8n8:
        move_runs<4>(execution, rows);
        break;
      case MatrixShape::m8n8_transposed:
        move_runs<2>(execution, rows);
        break;
      default:
        move_runs<1>(execution, rows);
    }
  }

  template <std::size_t run>
  void move_runs(const Execution& execution, std::span<std::byte> rows) const {
    const std::uint16_t* offset = offsets.data();
    for (const Slot fragment : fragments) {
      for (Bits& value : execution.row(fragment)) {
        const std::span held = std::as_writable_bytes(std::span(&value, 1));
        for (std::size_t byte = 0; byte < 4; byte += run, offset += run) {
          if (is_store) {
            std::memcpy(&rows[*offset], &held[byte], run);
          } else {
            std::memcpy(&held[byte], &rows[*offset], run);
          }
        }
      }
    }
  }
};

std::vector<std::uint16_t> offsets_in_rows(MatrixShape shape, unsigned fragments) {
  std::vector<std::uint16_t> offsets(std::size_t{fragments} * warp_size * 4);
  for (unsigned i = 0; i < offsets.size(); ++i) {
    const RowPlace place = place_of(shape, i / 4 / warp_size, i / 4 % warp_size, i % 4);
    offsets[i] = static_cast<std::uint16_t>(place.row * sizeof(RowBytes) + place.byte);
  }
  return offsets;
}

MatrixShape take_matrix_shape(Decoder& in) {
  const std::string_view name = in.require_any({"m8n8", "m8n16", "m16n8", "m16n16"});
  if (name.starts_with("m8")) {
    return in.take("trans") ? MatrixShape::m8n8_transposed : MatrixShape::m8n8;
  }
  in.require_any({"trans"});
  return name == "m16n8" ? MatrixShape::m16n8 : MatrixShape::m16n16;
}

Action decode_matrix_transfer(Decoder& in) {
  require_warp_wide(in);
  MatrixTransfer transfer = {in.opcode() == "stmatrix", take_matrix_shape(in)};
  if (in.require_any({"b16", "b8", "b8x16"}) == "b8x16") {
    transfer.packed_bits = in.require_any({"b4x16_p64", "b6x16_p32"})[1] - '0';
  }
  const unsigned matrices = in.require_any({"x1", "x2", "x4"})[1] - '0';
  const unsigned count = transfer.shape == MatrixShape::m16n16 ? 2 * matrices : matrices;
  if (count > 4) {
    in.unsupported();
  }
  transfer.offsets = offsets_in_rows(transfer.shape, count);
  if (!transfer.is_store) {
    transfer.fragments = in.destinations(b32, count);
    in.facts().flow = Flow::loads;
  }
  transfer.address = in.address(in.take_space());
  if (transfer.is_store) {
    transfer.fragments = in.sources(b32, count);
  }
  return transfer;
}

Action decode_movmatrix(Decoder& in) {
  require_warp_wide(in);
  for (const char* modifier : {"m8n8", "trans", "b16"}) {
    in.require_any({modifier});
  }
  const Slot d = in.destination(b32);
  return [d, a = in.source(b32)](Execution& execution) {
    if (!gather_whole_warp(execution)) {
      return;
    }
    const Row before = execution.row(a);
    const auto element = [&](unsigned row, unsigned column) {
      return before[4 * row + column / 2] >> (column % 2 * 16) & 0xFFFFU;
    };
    for (unsigned lane = 0; lane < warp_size; ++lane) {
      execution.row(d)[lane] = element(lane % 4 * 2, lane / 4) | element(lane % 4 * 2 + 1, lane / 4)
                                                                     << 16U;
    }
  };
}

}  // namespace

void add_matrix_moves(DecoderTable& table) {
  table["ldmatrix"] = decode_matrix_transfer;
  table["stmatrix"] = decode_matrix_transfer;
  table["movmatrix"] = decode_movmatrix;
}

}  // namespace warpsmith::interp
