#include "warpsmith/tile/pipeline.hpp"

#include <ranges>
#include <set>
#include <utility>

#include <fmt/core.h>

#include "tile/hopper/part_state.hpp"

namespace warpsmith::tile {

struct Pipeline::State {
  Builder& k;
  std::vector<TmaLoad> loads;
  PipelineOptions options;
  std::vector<Tile> tiles = {};
  // The blocks that write to this one's stages, and so also those that it writes to. Each is this
  // block's rank XOR one of these numbers.
  std::set<int> partners = {0};
  std::optional<ptx::MbarrierRing> ring = {};

  // How the consumers use it
  int consuming_warps = 0;
  bool is_shared_out = false;  // Whether some of those warps may leave a stage to others.
  std::optional<Location> first_wait = {};
  bool advances = false;

  void check_consumers(Location where) const {
    require_part(is_shared_out || consuming_warps == 0 || consuming_warps == options.consumer_warps,
                 fmt::format("consumer_warps is {}, but {} warps call consumer()",
                             options.consumer_warps, consuming_warps),
                 where);
    require_part(!first_wait || advances || options.stages == 1,
                 "this always waits for the first stage, because nothing calls advance()",
                 first_wait.value_or(where));
  }

  const ptx::MbarrierRing& barriers(Location where) const {
    require_part(parts_of(k).is_set_up,
                 "the pipeline's barriers are not initialized; call k.set_up() or k.specialize() "
                 "first",
                 where);
    return ring.value();
  }

  // The partner that a lane arrives at. Each number takes four bits of a table.
  Expr partner_of(const Expr& lane) const {
    if (*partners.rbegin() + 1 == std::ssize(partners)) {
      return lane;
    }
    std::uint64_t table = 0;
    for (const int partner : std::views::reverse(partners)) {
      table = table * 16 + partner;
    }
    return cast(u32, table >> (lane * 4)) % 16;
  }
};

Pipeline::Pipeline(Builder& k, std::vector<TmaLoad> loads, const PipelineOptions& options,
                   Location where)
    : state_(std::make_shared<State>(State{k, std::move(loads), options})) {
  const PartCall call(k, where);
  where = call.caller();
  PartState& parts = parts_of(k);
  require_part(!parts.is_set_up, "declare a pipeline before k.set_up() or k.specialize()", where);
  require_part(!state_->loads.empty() && options.stages > 0, "a pipeline needs a load and a stage",
               where);
  require_part(options.consumer_warps > 0 && options.consumer_warps <= k.warps(),
               fmt::format("a pipeline has 1 to {} consumer warps in this block, not {}", k.warps(),
                           options.consumer_warps),
               where);
  for (const TmaLoad& load : state_->loads) {
    state_->tiles.push_back(load.allocate(options.stages));
    for (int block = 0; block < load.options().multicast; ++block) {
      state_->partners.insert(block * load.options().multicast_stride);
    }
  }
  parts.has_barriers = true;
  parts.final_checks.emplace_back([state = state_, where] { state->check_consumers(where); });
  parts.before_set_up.emplace_back([state = state_, where] {
    state->ring.emplace(state->k.ptx(), state->options.stages, state->options.name, where);
    std::optional<Expr>& first_barrier = parts_of(state->k).first_barrier;
    first_barrier = first_barrier.value_or(state->ring->full(0));
  });
  parts.set_up_steps.emplace_back([state = state_, where] {
    const auto blocks = static_cast<std::uint32_t>(state->partners.size());
    state->barriers(where).init(1, blocks * state->options.consumer_warps, where);
  });
}

const Tile& Pipeline::tiles(const TmaLoad& load, Location where) const {
  for (std::size_t i = 0; i < state_->loads.size(); ++i) {
    if (state_->loads[i].map().id.index == load.map().id.index) {
      return state_->tiles[i];
    }
  }
  throw Error(FindingKind::tile, "this load is not one of the pipeline's", where);
}

void Pipeline::produce(const std::function<void(const Producer&)>& body, int warp,
                       Location where) const {
  Builder& k = state_->k;
  const ptx::MbarrierRing& ring = state_->barriers(where);
  require_part(warp >= 0 && warp < k.warps(),
               fmt::format("there is no warp {} among these {}", warp, k.warps()), where);
  const auto in_thread = [&] {
    const ptx::MbarrierRing::Cursor at = ring.producer(where);
    body(Producer(*this, at));
    if (state_->partners.size() > 1) {
      const PartCall call(k, where);
      k.for_(0, state_->options.stages, 1, [&](Reg /*stage*/) {
        ring.wait_empty(at);
        ring.advance(at);
      });
    }
  };
  const auto in_warp = [&] {
    const Reg is_elected = k.regs(pred, 1, "is_elected", where)[0];
    k << ptx::elect.sync(ptx::pair(ptx::sink, is_elected), -1, where);
    k.if_(is_elected, in_thread, {}, where);
  };
  k.if_(k.warp(where) == warp, in_warp, {}, where);
}

void Pipeline::Producer::wait(Location where) const {
  const State& state = *pipeline_.state_;
  const PartCall call(state.k, where);
  state.barriers(where).wait_empty(at_);
}

void Pipeline::Producer::load(const std::vector<Coordinates>& at, Location where) const {
  const State& state = *pipeline_.state_;
  Builder& k = state.k;
  const PartCall call(k, where);
  require_part(at.size() == state.loads.size(),
               fmt::format("the pipeline has {} loads, but this gives coordinates for {}",
                           state.loads.size(), at.size()),
               call.caller());
  std::uint32_t bytes = 0;
  for (const TmaLoad& load : state.loads) {
    bytes += load.bytes();
  }
  wait();
  const Reg full = k.let(state.barriers(where).full(at_.stage), "full");
  k << ptx::mbarrier.arrive.expect_tx.shared_cta.b64(ptx::sink, mem(full), bytes);
  for (std::size_t i = 0; i < at.size(); ++i) {
    state.loads[i].start(state.tiles[i].stage(at_.stage), at[i], full);
  }
  state.barriers(where).advance(at_);
}

// The cursor stays at this stage, so the final wait for all stages does not expect its release.
void Pipeline::Producer::close(Location where) const {
  const State& state = *pipeline_.state_;
  Builder& k = state.k;
  const PartCall call(k, where);
  wait();
  const Reg full = k.let(state.barriers(where).full(at_.stage), "full");
  k << ptx::mbarrier.arrive.shared_cta.b64(ptx::sink, mem(full));
}

Pipeline::Consumer Pipeline::consumer(Location where) const {
  Builder& k = state_->k;
  const PartCall call(k, where);
  const ptx::MbarrierRing& ring = state_->barriers(call.caller());
  const auto blocks = static_cast<int>(state_->partners.size());
  const Expr lane = k.thread(Scope::warp);
  const PartState& parts = parts_of(k);
  state_->consuming_warps += k.warps();
  state_->is_shared_out |= !parts.role || parts.open_scopes > parts.role->open_scopes;
  Consumer consumer(*this);
  consumer.at_ = ring.consumer();
  consumer.previous_ = k.let(0, "previous_stage");
  consumer.arrives_ = k.let(lane < blocks, "releases");
  if (blocks > 1) {
    const Expr partner = state_->partner_of(select(consumer.arrives_, lane, 0));
    const Reg rank = k.let(ptx::cluster_ctarank ^ partner);
    const Reg own = k.let(parts_of(k).first_barrier.value());
    const Reg remote = k.regs(u32, 1)[0];
    k << ptx::mapa.shared_cluster.u32(remote, own, rank);
    consumer.to_partner_ = k.let(remote - own, "to_partner");
  }
  return consumer;
}

Tile Pipeline::Consumer::tile(const TmaLoad& load, Location where) const {
  return pipeline_.tiles(load, where).stage(at_.stage, where);
}

void Pipeline::Consumer::wait(Location where) const {
  State& state = *pipeline_.state_;
  const PartCall call(state.k, where);
  state.first_wait = state.first_wait.value_or(call.caller());
  state.barriers(where).wait_full(at_);
}

void Pipeline::Consumer::release(const Expr& condition, Location where) const {
  arrive(at_.stage, condition, where);
}

void Pipeline::Consumer::release_previous(const Expr& condition, Location where) const {
  arrive(previous_, condition, where);
}

// The default scope is enough to reuse a buffer. `.release.cluster` would cost a GEMM 25%.
void Pipeline::Consumer::arrive(Reg stage, const Expr& condition, Location where) const {
  using ptx::Mod;
  const State& state = *pipeline_.state_;
  Builder& k = state.k;
  const PartCall call(k, where);
  const Reg empty = k.let(state.barriers(where).empty(stage) + to_partner_);
  const Mod space = state.partners.size() > 1 ? Mod::shared_cluster : Mod::shared_cta;
  k.ptx().when(arrives_ && condition) << ptx::mbarrier.arrive[space][b64](ptx::sink, mem(empty));
}

void Pipeline::Consumer::advance(Location where) const {
  State& state = *pipeline_.state_;
  const PartCall call(state.k, where);
  state.advances = true;
  state.k.set(previous_, at_.stage);
  state.barriers(where).advance(at_);
}

void Pipeline::Consumer::skip(const Expr& stages, Location where) const {
  State& state = *pipeline_.state_;
  Builder& k = state.k;
  const PartCall call(k, where);
  state.advances = true;
  state.is_shared_out = true;
  const Reg ahead = k.let(at_.stage + stages);
  const Reg laps = k.let(ahead / state.options.stages);
  k.set(at_.stage, ahead - laps * state.options.stages);
  k.set(at_.phase, at_.phase ^ (laps & 1));
}

}  // namespace warpsmith::tile
