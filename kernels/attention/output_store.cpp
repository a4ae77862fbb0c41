#include "attention/output_store.hpp"

#include "attention/softmax.hpp"

namespace warpsmith::kernels::attention_sm90 {
namespace {

// The elements that each lane holds of a 16x16 square.
constexpr int square_elements = 8;

}  // namespace

Variable OutputStore::allocate(ptx::Builder& k, const Variant& variant) {
  return k.dynamic_shared(variant.consumer_warps() * variant.staged_panels() * Staging::panel_bytes,
                          1024);
}

OutputStore::OutputStore(ptx::Builder& k, const Variant& variant, Reg map, Variable staging,
                         Reg warp, Reg lane)
    : k(k),
      variant_(variant),
      map_(map),
      first_row_(k.let(warp * warp_queries, "first_row")),
      staging_(k, warp * (variant.staged_panels() * Staging::panel_bytes) + staging, lane) {}

void OutputStore::store(Regs output, Regs normalizers, const Tile& tile) const {
  const int part_elements = variant_.staged_panels() * Staging::squares_in_panel * square_elements;
  for (int part = 0; part < output.size() / part_elements; ++part) {
    store_panels(part * variant_.staged_panels(), output.slice(part * part_elements, part_elements),
                 normalizers, tile);
  }
}

void OutputStore::store_panels(int first_panel, Regs elements, Regs normalizers,
                               const Tile& tile) const {
  staging_.reclaim(0);
  for (int square = 0; square < elements.size() / square_elements; ++square) {
    stage_square(square, elements.slice(square * square_elements, square_elements), normalizers);
  }
  staging_.publish();
  k.if_(staging_.is_leader(), [&] {
    const Reg query = k.let(tile.first_query + first_row_);
    for (int panel = 0; panel < variant_.staged_panels(); ++panel) {
      const Reg column = k.let((first_panel + panel) * panel_columns);
      k << ptx::cp.async.bulk.tensor._4d.global.shared_cta.bulk_group(
          ptx::tensor(map_, {column, query, tile.head, tile.batch}), staging_.panel(panel));
    }
    k << ptx::cp.async.bulk.commit_group();
  });
}

void OutputStore::drain() const {
  staging_.wait_until_read(0);
}

void OutputStore::stage_square(int square, Regs elements, Regs normalizers) const {
  const Regs pairs = k.regs(variant_.pair_type(), square_elements / 2);
  for (int i = 0; i < square_elements; i += 2) {
    const Reg low = k.let(elements[i] * normalizers[row_of(i)]);
    const Reg high = k.let(elements[i + 1] * normalizers[row_of(i)]);
    k << ptx::cvt.rn[pairs.type()][f32](pairs[i / 2], high, low);
  }
  staging_.write_square(square, pairs);
}

}  // namespace warpsmith::kernels::attention_sm90
