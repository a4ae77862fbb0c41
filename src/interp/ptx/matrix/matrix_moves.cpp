// ldmatrix, stmatrix and movmatrix.
#include <cstring>

#include "interp/ptx/matrix/matrix_operands.hpp"

namespace warpsmith::interp {
namespace {

using RowBytes = std::array<std::byte, 16>;

struct MatrixTransfer {
  bool is_store;
  bool is_transposed;
  AddressOperand address;
  std::vector<Slot> fragments;

  // Lane 8j + r addresses row r of matrix j.
  void operator()(Execution& execution) const {
    if (!gather_whole_warp(execution)) {
      return;
    }
    std::array<RowBytes, warp_size> rows = {};
    const auto count = static_cast<unsigned>(8 * fragments.size());
    if (!is_store) {
      load_rows(execution, std::span(rows).first(count));
    }
    for (std::size_t j = 0; j < fragments.size(); ++j) {
      move_matrix(execution.row(fragments[j]), std::span(rows).subspan(8 * j, 8));
    }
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
    }
    ValueFlow& values = values_of(execution);
    values.start_load(execution);
    if (flawed.empty()) {
      return;
    }
    const Undefined undefined = values.from_memory(execution, flawed, all_lanes);
    for (const Access& piece : flawed) {
      const unsigned row = first_lane(piece.site.lanes) % 8;
      const LaneMask holders = is_transposed ? 0x1111'1111U << (row / 2) : 0xFU << (4 * row);
      values.set_undefined(fragments[first_lane(piece.site.lanes) / 8], holders, undefined);
    }
  }

  // Lane 4g + q holds elements 2q and 2q + 1 of row g, or with `.trans`, of column g.
  void move_matrix(Row& fragment, std::span<RowBytes> rows) const {
    for (std::size_t lane = 0; lane < warp_size; ++lane) {
      for (std::size_t half = 0; half < 2; ++half) {
        const std::size_t across = lane % 4 * 2 + half;
        std::byte* element =
            is_transposed ? &rows[across][lane / 4 * 2] : &rows[lane / 4][across * 2];
        std::byte* held = reinterpret_cast<std::byte*>(&fragment[lane]) + half * 2;
        std::memcpy(is_store ? element : held, is_store ? held : element, 2);
      }
    }
  }
};

Action decode_matrix_transfer(Decoder& in) {
  require_warp_wide(in);
  in.require_any({"m8n8"});
  in.require_any({"b16"});
  const std::size_t count = in.require_any({"x1", "x2", "x4"})[1] - '0';
  MatrixTransfer transfer = {in.opcode() == "stmatrix", in.take("trans"), {}, {}};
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
