// A block merges the splits of one row. Each team takes every n-th split, and the first team then
// merges the teams' results, so the order is always the same.
#include "attention/decode/kernels.hpp"
#include "attention/decode/partial.hpp"
#include "common/common.hpp"

namespace warpsmith::kernels::decoding {
namespace {

// The kernel's time is the latency of its loads, so a thread issues several before it waits.
constexpr int records_at_a_time = 4;

Partial merge_own_splits(tile::Builder& k, const Partials& partials, const tile::View& records,
                         const Expr& splits) {
  const Partial total(k);
  const int teams = partials.teams();
  k.for_(partials.team(), as_size(splits), records_at_a_time * teams, [&](Reg first) {
    std::vector<Partial> loaded;
    for (int i = 0; i < records_at_a_time; ++i) {
      const Reg split = k.let(first + i * teams, "split");
      loaded.push_back(partials.load(records.at({split, 0}), split < splits));
    }
    partials.merge(total, loaded);
  });
  return total;
}

}  // namespace

void build_merge(tile::Builder& k, const Variant& variant) {
  const tile::View records = k.tensor(split_records(variant, Direction::input, symbol("splits")));
  const std::optional<tile::View> counts =
      variant.has_lengths ? std::optional(k.tensor(split_counts(Direction::input))) : std::nullopt;
  const Expr batch_rows = k.value(u32, symbol("heads") * symbol("queries"));
  Partials partials(k, variant);
  partials.declare_results();
  k.grid(all_rows());
  const int record = record_floats(variant);
  const tile::Pointer of_teams = k.shared(f32, partials.teams() * record, "teams");

  const Reg row = k.let(k.block_id(), "row");
  const Reg batch = k.let(row / batch_rows, "batch");
  if (variant.dependent_launch) {
    k.wait_for_previous_kernel();
  }
  const Expr splits = counts ? k.load(counts->at({batch})) : records.sizes[1];
  partials.store(of_teams + partials.team() * record,
                 merge_own_splits(k, partials, records[row], splits));
  k.barrier();
  k.if_(partials.team() == 0,
        [&] { partials.finish(row, partials.merge(of_teams, partials.teams(), 1)); });
}

}  // namespace warpsmith::kernels::decoding
