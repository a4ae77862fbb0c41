#include "rows/constants.hpp"

#include <utility>

namespace warpsmith::kernels::rows {

Constants::Constants(ptx::Builder& k, const Team& team, const Vector& vector, Chunk chunk, int lead,
                     std::optional<double> padding)
    : k(k), team_(team), vector_(vector), chunk_(std::move(chunk)), padding_(padding) {
  // A shifted load takes twice the registers, and the largest blocks have none to spare.
  if (team.variant().is_peeled) {
    lead = team.variant().row_threads == most_block_threads ? 0 : lead / 2;
  }
  if (vector.row && team.variant().is_wider(vector.row->dtype)) {
    lead /= 2;
  }
  for (int i = 0; i < lead; ++i) {
    load_next();
  }
}

Regs Constants::take(const Access& access) {
  load_next();
  return widen(k, loaded_.at(access.index));
}

void Constants::load_next() {
  if (loaded_.size() < chunk_.size()) {
    loaded_.push_back(team_.load_constants(vector_, chunk_[loaded_.size()], padding_));
  }
}

}  // namespace warpsmith::kernels::rows
