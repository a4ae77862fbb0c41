// cp.async, st.async and red.async, and the commit groups of asynchronous copies.
#include <cstring>

#include <fmt/core.h>

#include "interp/machine/barriers.hpp"
#include "interp/ptx/memory/copies.hpp"
#include "interp/ptx/memory/memory_operands.hpp"
#include "interp/ptx/memory/tma.hpp"

namespace warpsmith::interp {
namespace {

using Queue = AsyncCopies WarpState::*;

void commit(Execution& execution, Queue queue) {
  AsyncCopies& copies = state_of(execution.warp).*queue;
  for_each_lane(execution.lanes,
                [&](unsigned lane) { copies.groups[lane].commit(copies.started); });
}

void wait(Execution& execution, Queue queue, std::uint64_t groups_left,
          std::span<const Agent> agents) {
  const auto last_done = [&](unsigned lane) {
    return (state_of(execution.warp).*queue).groups[lane].done_with(groups_left);
  };
  for_each_alike(execution.lanes, last_done, [&](LaneMask lanes) {
    for (const Agent agent : agents) {
      execution.warp.clocks.acquire(
          lanes, Clock({execution.actor_for(agent), last_done(first_lane(lanes)), lanes}));
    }
  });
}

Action decode_group(Decoder& in, std::string_view verb) {
  const bool is_bulk = in.take("bulk");
  const Queue queue = is_bulk ? &WarpState::bulk_stores : &WarpState::copies;
  std::vector agents =
      is_bulk ? std::vector{Agent::bulk_read, Agent::map_read} : std::vector{Agent::copy};
  if (is_bulk && !in.take("read")) {
    agents.push_back(Agent::bulk_write);
  }
  const auto left = static_cast<std::uint64_t>(verb == "wait_group" ? in.literal() : 0);
  return [=](Execution& execution) {
    if (verb != "wait_group") {
      commit(execution, queue);
    }
    if (verb != "commit_group") {
      wait(execution, queue, left, agents);
    }
  };
}

struct Copy {
  AddressOperand to;
  AddressOperand from;
  std::uint32_t size;
  std::optional<Slot> source_bytes = {};
  Predicate ignores_source = {Slot::zero};

  void operator()(Execution& execution) const {
    const std::uint32_t time = ++state_of(execution.warp).copies.started;
    for_each_lane(execution.lanes, [&](unsigned lane) {
      LaneBytes bytes = {};
      Access source = from.access(execution, lane, size, Use::read);
      source.size = bytes_to_read(execution, lane);
      if (source.size > 0) {
        std::memcpy(bytes.data(), execution.cluster.access(source), source.size);
      }
      Access target = to.access(execution, lane, size, Use::write);
      target.epoch = {execution.actor_for(Agent::copy), time, lane_bit(lane)};
      target.incoming = bytes.data();
      deliver(execution.cluster, target, std::nullopt);
    });
  }

  // The rest of the destination is filled with zeros.
  std::uint32_t bytes_to_read(const Execution& execution, unsigned lane) const {
    const std::uint32_t count = source_bytes ? execution.word(*source_bytes, lane) : size;
    if (count > size) {
      stop(execution.cluster, execution.site(lane),
           {FindingKind::out_of_bounds,
            fmt::format("the source size of {} exceeds the copy size of {} bytes", count, size),
            "clamp the source size to the copy size"});
    }
    return is_true(execution.row(ignores_source.slot)[lane], ignores_source) ? 0 : count;
  }
};

Action decode_copy(Decoder& in) {
  const AddressOperand to = in.address(in.take_space());
  const AddressOperand from = in.address(in.take_space());
  Copy copy = {to, from, static_cast<std::uint32_t>(in.literal())};
  if (copy.size != 4 && copy.size != 8 && copy.size != 16) {
    in.unsupported(fmt::format("a size of {}", copy.size));
  }
  if (in.next_is_predicate()) {
    copy.ignores_source = in.predicate();
  } else if (in.operands_left() > (in.has("L2::cache_hint") ? 1 : 0)) {
    copy.source_bytes = in.source(u32);
  }
  take_cache_hints(in);
  return copy;
}

// Without `.noinc`, the instruction first increments the pending count, so its arrival does not
// count toward the expected ones.
Action decode_arrival(Decoder& in) {
  in.require_any({"arrive"});
  in.require_any({"b64"});
  const bool is_expected = in.take("noinc");
  return [is_expected, address = in.address(in.take_space())](Execution& execution) {
    Cluster& cluster = execution.cluster;
    const auto address_of = [&](unsigned lane) {
      return address.value(execution, lane);
    };
    for_each_alike(execution.lanes, address_of, [&](LaneMask lanes) {
      const Site site = execution.site_of(lanes);
      const std::uint32_t at = use_mbarrier(
          cluster, mbarrier_access(site, address.in.space, address_of(first_lane(lanes)), false));
      const int count = std::popcount(lanes);
      update_mbarrier(cluster, site, at, {is_expected ? 0 : -count});
      // The copies are ordered after the thread's earlier reads, so those reads are released too.
      Clock released = execution.warp.clocks.release(lanes);
      released.join(Clock(
          {execution.actor_for(Agent::copy), state_of(execution.warp).copies.started, lanes}));
      signal_later(cluster, site, at, {count, 0, std::move(released)});
    });
  };
}

Action decode_cp(Decoder& in) {
  in.require_any({"async"});
  if (const std::string_view verb = in.take_any({"commit_group", "wait_group", "wait_all"});
      !verb.empty()) {
    return decode_group(in, verb);
  }
  if (in.take("bulk")) {
    return bulk_copy(in);
  }
  return in.take("mbarrier") ? decode_arrival(in) : decode_copy(in);
}

}  // namespace

std::uint32_t full_shared_address(Execution& execution, const AddressOperand& operand,
                                  unsigned lane) {
  Access access = operand.access(execution, lane, 1, Use::read);
  Cluster::resolve(access);
  if (access.space != Space::shared) {
    stop(execution.cluster, access.site,
         {FindingKind::out_of_bounds, "this address must be in shared memory",
          "pass a shared address, or one from mapa"});
  }
  return static_cast<std::uint32_t>(access.address);
}

Action remote_store(Decoder& in, Type type, std::optional<AtomicOperation::Kind> reduction) {
  in.require_any({"mbarrier::complete_tx::bytes"});
  take_ordering(in, Strength::device);
  const SpaceModifier space = in.take_space();
  const AddressOperand address = in.address(space);
  const Registers values(type, in.sources(type, take_vector_width(in, type)));
  const AddressOperand mbarrier = in.address(space);
  return [=](Execution& execution) {
    for_each_lane(execution.lanes, [&](unsigned lane) {
      const std::uint32_t signal = full_shared_address(execution, mbarrier, lane);
      LaneBytes bytes;
      values.read(execution, lane, bytes.data());
      Access target = address.access(execution, lane, values.bytes(), Use::write);
      target.epoch = start_signalled(execution.cluster, target.site, signal);
      target.incoming = bytes.data();
      deliver(execution.cluster, target, reduction ? Reduction({*reduction, type}) : std::nullopt);
      // Its complete_tx is a release.
      Clock released = execution.warp.clocks.release(target.site.lanes);
      released.join(Clock(target.epoch));
      signal_later(execution.cluster, target.site, signal,
                   {0, -std::int64_t{target.size}, std::move(released)});
    });
  };
}

void add_copies(DecoderTable& table) {
  table["cp"] = decode_cp;
}

}  // namespace warpsmith::interp
