// ldmatrix, stmatrix and wgmma.
#include <cstring>

#include "interp/findings.hpp"
#include "interp/ptx/lanes.hpp"
#include "interp/tensor_core.hpp"
#include "support/text.hpp"

namespace warpsmith::interp {
namespace {

using Kind = Synchronization::Kind;

void require_warp_wide(Decoder& in) {
  in.require_any({"sync"});
  in.require_any({"aligned"});
}

bool gather_whole_warp(Execution& execution) {
  if (execution.warp.alive != all_lanes) {
    report(execution.cluster, execution.site(), "barrier",
           "a matrix instruction needs all 32 lanes, but some have exited or were never launched");
  }
  return execution.gather_warp();
}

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
    std::array<std::byte*, warp_size> rows = {};
    for (unsigned lane = 0; lane < 8 * fragments.size(); ++lane) {
      rows[lane] = execution.cluster.access({execution.site(lane), address.in.space,
                                             address.value(execution, lane), 16, 16, is_store});
    }
    for (std::size_t j = 0; j < fragments.size(); ++j) {
      move_matrix(execution.row(fragments[j]), std::span(rows).subspan(8 * j, 8));
    }
  }

  // Lane 4g + q holds elements 2q and 2q + 1 of row g, or with `.trans`, of column g.
  void move_matrix(Row& fragment, std::span<std::byte*> rows) const {
    for (std::size_t lane = 0; lane < warp_size; ++lane) {
      for (std::size_t half = 0; half < 2; ++half) {
        const std::size_t across = lane % 4 * 2 + half;
        std::byte* element =
            is_transposed ? rows[across] + lane / 4 * 2 : rows[lane / 4] + across * 2;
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
  }
  transfer.address = in.address(in.take_space());
  if (transfer.is_store) {
    transfer.fragments = in.sources(b32, count);
  }
  return transfer;
}

// The product is computed only when a `wait_group` needs it.
struct Wgmma {
  Type input_type = f16;
  std::vector<Slot> accumulator;
  std::vector<Slot> a_registers;
  Slot a_descriptor = Slot::zero;
  Slot b_descriptor = Slot::zero;
  Predicate accumulates;
  MatrixSource a;
  MatrixSource b;

  void operator()(Execution& execution) const {
    if (!gather_whole_warp(execution)) {
      return;
    }
    WarpProduct product = {execution.site(),
                           input_type,
                           accumulator,
                           a_registers,
                           a,
                           b,
                           execution.warp.lanes_where(accumulates) != 0};
    product.a.descriptor = execution.row(a_descriptor)[0];
    product.b.descriptor = execution.row(b_descriptor)[0];
    execution.warp.wgmma.add(
        [&cluster = execution.cluster, product] { multiply(cluster, product); });
  }
};

std::size_t take_columns(Decoder& in) {
  const std::string_view shape = in.require_prefixed("m64n");
  const auto columns = parse_number<std::size_t>(shape.substr(0, shape.find("k16"))).value_or(0);
  if (!shape.ends_with("k16") || columns < 8 || columns > 256 || columns % 8 != 0) {
    in.unsupported();
  }
  return columns;
}

Action start_product(Decoder& in) {
  const std::size_t columns = take_columns(in);
  in.require_any({"f32"});
  Wgmma wgmma;
  wgmma.input_type = in.take_type([](Type t) { return t == f16 || t == bf16; });
  in.require_any({to_string(wgmma.input_type)});
  wgmma.accumulator = in.destinations(f32, columns / 2);
  if (in.next_is_vector()) {
    wgmma.a_registers = in.sources(b32, 4);
  } else {
    wgmma.a_descriptor = in.source(b64);
  }
  wgmma.b_descriptor = in.source(b64);
  wgmma.accumulates = in.predicate();
  wgmma.a.is_negated = in.literal() < 0;
  wgmma.b.is_negated = in.literal() < 0;
  wgmma.a.is_mn_major = wgmma.a_registers.empty() && in.literal() != 0;
  wgmma.b.is_mn_major = in.literal() != 0;
  return wgmma;
}

Action decode_wgmma(Decoder& in) {
  require_warp_wide(in);
  const std::string_view part =
      in.require_any({"mma_async", "fence", "commit_group", "wait_group"});
  if (part == "mma_async") {
    return start_product(in);
  }
  const auto left = static_cast<std::size_t>(part == "wait_group" ? in.literal() : 0);
  return [part, left](Execution& execution) {
    if (!gather_whole_warp(execution)) {
      return;
    }
    if (part == "fence") {
      execution.synchronize(Kind::wgmma_fence);
    } else if (part == "commit_group") {
      execution.warp.wgmma.commit();
      execution.synchronize(Kind::wgmma_commit);
    } else {
      execution.warp.wgmma.complete(left);
      execution.synchronize(Kind::wgmma_wait);
    }
  };
}

}  // namespace

void add_matrix_operations(DecoderTable& table) {
  table["ldmatrix"] = decode_matrix_transfer;
  table["stmatrix"] = decode_matrix_transfer;
  table["wgmma"] = decode_wgmma;
}

}  // namespace warpsmith::interp
