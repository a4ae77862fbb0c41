#include "warpsmith/tile/pipeline.hpp"

#include <algorithm>
#include <ranges>
#include <set>
#include <utility>

#include <fmt/core.h>

#include "tile/blackwell/tcgen05.hpp"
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
  bool releases = false;

  bool is_paired() const { return loads[0].options().pair != PairOperand::none; }

  void check_options(Location where) const {
    require_part(!loads.empty() && options.stages > 0, "a pipeline needs a load and a stage",
                 where);
    const auto is_like_first = [&](const TmaLoad& load) {
      return (load.options().pair != PairOperand::none) == is_paired();
    };
    require_part(
        std::ranges::all_of(loads, is_like_first),
        "either all loads of a pipeline are for a pair or none is, because they signal one "
        "barrier",
        where);
    if (options.feeds_tcgen05) {
      require_tcgen05(k, "feeds_tcgen05", where);
      return;
    }
    require_part(!is_paired(), "a pipeline of a pair's loads needs feeds_tcgen05", where);
    require_part(options.consumer_warps > 0 && options.consumer_warps <= k.warps(),
                 fmt::format("a pipeline has 1 to {} consumer warps in this block, not {}",
                             k.warps(), options.consumer_warps),
                 where);
  }

  void check_issuing_consumer(Location where) const {
    require_part(options.feeds_tcgen05,
                 "this pipeline needs feeds_tcgen05, or its stages would be released while the "
                 "products still read them",
                 where);
    require_issuing_thread(k, "the consumer() of a pipeline that feeds tcgen05", where);
    require_part(is_paired() == (parts_of(k).tensor_memory.blocks == 2),
                 is_paired() ? "these loads are for a pair, so the tensor memory needs is_paired"
                             : "the tensor memory is paired, so each load needs the option pair",
                 where);
  }

  void check_consumers(Location where) const {
    require_part(is_shared_out || consuming_warps == 0 || consuming_warps == options.consumer_warps,
                 fmt::format("consumer_warps is {}, but {} warps call consumer()",
                             options.consumer_warps, consuming_warps),
                 where);
    require_part(!first_wait || advances || options.stages == 1,
                 "this always waits for the first stage, because nothing calls advance()",
                 first_wait.value_or(where));
    require_part(!first_wait || releases || !options.feeds_tcgen05,
                 "the producer would wait forever for this stage, because nothing calls release()",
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
  state_->check_options(where);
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
    const int in_block = state->options.feeds_tcgen05 ? 1 : state->options.consumer_warps;
    state->barriers(where).init(1, blocks * in_block, where);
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
  const auto in_thread = [&] {
    const ptx::MbarrierRing::Cursor at = ring.producer(where);
    body(Producer(*this, at));
    if (state_->partners.size() > 1 || state_->options.feeds_tcgen05) {
      const PartCall call(k, where);
      k.for_(0, state_->options.stages, 1, [&](Reg /*stage*/) {
        ring.wait_empty(at);
        ring.advance(at);
      });
    }
  };
  in_elected_thread(k, warp, in_thread, where);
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
  const ptx::Mnemonic expect(ptx::mbarrier.arrive.expect_tx.shared_cta.b64);
  if (state.is_paired()) {
    // The odd block's bytes may arrive first, but the phase cannot complete without this arrival.
    k.ptx().when(ptx::cluster_ctarank % 2 == 0) << expect(ptx::sink, mem(full), 2 * bytes);
  } else {
    k << expect(ptx::sink, mem(full), bytes);
  }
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
  const PartState& parts = parts_of(k);
  Consumer consumer(*this);
  consumer.at_ = ring.consumer();
  consumer.previous_ = k.let(0, "previous_stage");
  if (state_->options.feeds_tcgen05 || parts.tensor_memory.is_issuing) {
    state_->check_issuing_consumer(call.caller());
    consumer.receivers_ = receivers_of_commit(k, state_->partners);
    return consumer;
  }
  state_->consuming_warps += k.warps();
  state_->is_shared_out |= !parts.is_in_whole_role();
  const auto blocks = static_cast<int>(state_->partners.size());
  const Expr lane = k.thread(Scope::warp);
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
  if (state.options.feeds_tcgen05) {
    state.k << ptx::tcgen05.fence_after_thread_sync();
  }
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
  State& state = *pipeline_.state_;
  Builder& k = state.k;
  const PartCall call(k, where);
  state.releases = true;
  if (state.options.feeds_tcgen05) {
    k.if_(condition, [&] { commit_products(k, state.barriers(where).empty(stage), receivers_); });
    return;
  }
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
