// mma and wmma. The manual leaves a wmma fragment's layout unspecified, and here it is that of mma.
#include <cstring>

#include "interp/ptx/lanes.hpp"
#include "interp/ptx/matrix/matrix_operands.hpp"
#include "interp/ptx/matrix/undefined_products.hpp"

namespace warpsmith::interp {
namespace {

struct Types {
  Element d;
  Element a;
  Element b;
  Element c;
};

// In every shape, wmma uses eight registers for an f16 A or B, and repeats elements to fill them.
unsigned wmma_registers(Element element) {
  return element == Element::f16 ? 8 : 0;
}

Action product(Decoder& in, Shape shape, Types types) {
  const Arithmetic arithmetic = take_arithmetic(in, types.d, types.a, types.b);
  const unsigned count = in.opcode() == "wmma" ? wmma_registers(types.a) : 0;
  const Fragment d = take_fragment(in, {types.d, shape.m, shape.n, true}, true);
  const Fragment a = take_fragment(in, {types.a, shape.m, shape.k}, false, count);
  const Fragment b = take_fragment(in, {types.b, shape.n, shape.k}, false, count);
  const Fragment c = take_fragment(in, {types.c, shape.m, shape.n, true}, false);
  in.facts().flow = Flow::mixes;
  return [=](Execution& execution) {
    if (gather_whole_warp(execution)) {
      UndefinedLines undefined;
      undefined.add(Side::a, a, values_of(execution));
      undefined.add(Side::b, b, values_of(execution));
      undefined.spread(execution, d, &c);
      Warp& warp = execution.warp;
      multiply_add(arithmetic, execution.cluster.grid.options.tensor_core_rounding, a.read(warp),
                   b.read(warp).transposed(), warp, &c, d);
    }
  };
}

Action decode_mma(Decoder& in) {
  require_warp_wide(in);
  if (in.has("sp") || in.has("sp::ordered_metadata")) {
    in.unsupported();
  }
  if (in.has("m8n8k4") && in.has("f16")) {  // Volta's shape, which computes four products.
    in.unsupported();
  }
  in.require_any({"row"});
  in.require_any({"col"});
  const Shape shape = take_shape(in);
  return product(in, shape,
                 {take_element(in), take_element(in), take_element(in), take_element(in)});
}

// With f16 operands, the instruction names only the types of D and C.
Action decode_wmma_product(Decoder& in) {
  in.require_any({"row", "col"});
  in.require_any({"row", "col"});
  const Shape shape = take_shape(in);
  const Element d = take_element(in);
  const Element next = take_element(in);
  if (next == Element::f16 || next == Element::f32) {
    return product(in, shape, {d, Element::f16, Element::f16, next});
  }
  return product(in, shape, {d, next, take_element(in), take_element(in)});
}

struct FragmentTransfer {
  bool is_store = false;
  bool has_rows_together = true;  // Whether the fragment is row-major. B is stored transposed.
  Fragment fragment = {};
  AddressOperand address = {};
  std::optional<Slot> stride = {};

  void operator()(Execution& execution) const {
    if (!gather_whole_warp(execution)) {
      return;
    }
    const Row bases = execution.row(address.base);
    const std::uint32_t packed_stride = has_rows_together ? fragment.columns : fragment.rows;
    const std::uint64_t pitch = stride ? execution.word(*stride, 0) : packed_stride;
    // Sub-byte elements are contiguous, so a whole register of them is moved at once.
    const unsigned step = bits_of(fragment.element) < 8 ? fragment.packed() : 1;
    for (unsigned i = 0; i < fragment.registers.size() * fragment.packed(); i += step) {
      for_each_lane(all_lanes,
                    [&](unsigned lane) { move_element(execution, lane, i, bases[lane], pitch); });
    }
    execution.gather_warp();
  }

  void move_element(Execution& execution, unsigned lane, unsigned i, Bits base, Bits pitch) const {
    const unsigned bits = bits_of(fragment.element);
    const Cell cell = fragment.cell(lane, i % (fragment.least_registers() * fragment.packed()));
    const Bits index =
        has_rows_together ? cell.row * pitch + cell.column : cell.column * pitch + cell.row;
    Access access =
        address.access(execution, lane, bits < 8 ? 4 : bits / 8, is_store ? Use::write : Use::read);
    access.address = base + static_cast<Bits>(address.offset) + index * bits / 8;
    access.is_request = false;
    access.path = Path::matrix;
    Bits& word = execution.row(fragment.registers[i / fragment.packed()])[lane];
    std::byte* held = reinterpret_cast<std::byte*>(&word) + i % fragment.packed() * bits / 8;
    access.incoming = is_store ? held : nullptr;
    std::byte* memory = execution.cluster.access(access);
    std::memcpy(is_store ? memory : held, is_store ? held : memory, access.size);
  }
};

Action decode_wmma_transfer(Decoder& in, bool is_store) {
  const char role = in.require_any({"a", "b", "c", "d"})[0];
  const Shape shape = take_shape(in);
  const Element element = take_element(in);
  const bool is_accumulator = role == 'c' || role == 'd';
  const Fragment fragment = {element, role == 'b' ? shape.n : shape.m,
                             is_accumulator ? shape.n : shape.k, is_accumulator};
  FragmentTransfer transfer = {is_store,
                               (in.require_any({"row", "col"}) == "row") != (role == 'b')};
  if (!is_store) {
    transfer.fragment =
        take_fragment(in, fragment, true, is_accumulator ? 0 : wmma_registers(element));
  }
  transfer.address = in.address(in.take_space());
  if (is_store) {
    transfer.fragment = take_fragment(in, fragment, false);
  }
  if (in.has_operand()) {
    transfer.stride = in.source(u32);
  }
  return transfer;
}

Action decode_wmma(Decoder& in) {
  require_warp_wide(in);
  const std::string_view part = in.require_any({"load", "store", "mma"});
  return part == "mma" ? decode_wmma_product(in) : decode_wmma_transfer(in, part == "store");
}

}  // namespace

void add_mma(DecoderTable& table) {
  table["mma"] = decode_mma;
  table["wmma"] = decode_wmma;
}

}  // namespace warpsmith::interp
