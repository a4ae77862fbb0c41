// clusterlaunchcontrol: a cluster takes over the work of one that has not started.
#include <bit>

#include "interp/machine/barriers.hpp"
#include "interp/ptx/lanes.hpp"
#include "interp/ptx/memory/copies.hpp"
#include "interp/ptx/memory/tma.hpp"

namespace warpsmith::interp {
namespace {

// On a GPU, a grid that fits is resident at once and nothing can be cancelled. Here a request
// succeeds in a grid of any size, so that a small test runs the kernel's loop. Only this many
// succeed in one cluster, so that the others still get their share of a large grid.
constexpr std::uint32_t most_cancellations = 15;

// The 16 opaque bytes.
struct CancelResponse {
  enum class Result : std::uint32_t { failed = 0x434C'4330, cancelled = 0x434C'4331 };

  std::array<std::uint32_t, 3> first_block;
  Result result;
};

CancelResponse cancel_next_cluster(Cluster& cluster) {
  cluster.require_turn();
  const LaunchConfig& config = cluster.grid.launch.config;
  const bool may_cancel = !config.cooperative && cluster.cancel_requests++ < most_cancellations;
  const std::optional<std::uint64_t> index =
      may_cancel ? cluster.grid.order.cancel() : std::nullopt;
  if (!index) {
    return {{~0U, ~0U, ~0U}, CancelResponse::Result::failed};
  }
  const Dim3 block =
      ThreadPlace{&config, nullptr, unflatten(*index, clusters_in(config)), 0, 0}.block();
  return {{block.x, block.y, block.z}, CancelResponse::Result::cancelled};
}

struct TryCancel {
  AddressOperand response;
  AddressOperand mbarrier;
  bool is_multicast;

  void operator()(Execution& execution) const {
    for_each_lane(execution.lanes, [&](unsigned lane) { request(execution, lane); });
  }

  void request(Execution& execution, unsigned lane) const {
    Cluster& cluster = execution.cluster;
    const Site site = execution.site(lane);
    if (const std::optional<std::uint32_t> seen = state_of(execution.block()).failed_cancel) {
      stop(cluster, site,
           {FindingKind::barrier,
            "this asks to cancel a cluster after the block has seen such a request fail",
            "leave the loop when is_canceled is false",
            {"the failure was seen at " + cluster.grid.findings.line_in_words(*seen)}});
    }
    const std::uint32_t to = own_address(execution, response, lane);
    const std::uint32_t signal = own_address(execution, mbarrier, lane);
    const auto bytes =
        std::bit_cast<std::array<std::byte, sizeof(CancelResponse)>>(cancel_next_cluster(cluster));
    for (std::uint32_t rank = 0; rank < cluster.blocks.size(); ++rank) {
      if (!is_multicast && rank != site.block) {
        continue;
      }
      const Epoch epoch = start_signalled(cluster, site, shared_address(rank, signal));
      Access target =
          async_access(site, Space::shared, shared_address(rank, to), bytes.size(), epoch);
      target.incoming = bytes.data();
      target.array = response.array_in(execution);
      deliver(cluster, target, std::nullopt);
      signal_later(cluster, site, shared_address(rank, signal),
                   {0, -std::ssize(bytes), Clock(epoch)});
    }
  }

  static std::uint32_t own_address(Execution& execution, const AddressOperand& operand,
                                   unsigned lane) {
    const std::uint32_t address = full_shared_address(execution, operand, lane);
    if (address >> 24U != execution.warp.block) {
      stop(execution.cluster, execution.site(lane),
           {FindingKind::out_of_bounds, "the response and the mbarrier must be in this block",
            "pass the block's own addresses; .multicast::cluster::all reaches the others"});
    }
    return address;
  }
};

Action decode_try_cancel(Decoder& in) {
  in.require_any({"async"});
  in.require_any({"mbarrier::complete_tx::bytes"});
  const SpaceModifier space = in.take_space();
  const AddressOperand response = in.address(space);
  return TryCancel{response, in.address(space), in.take("multicast::cluster::all")};
}

CancelResponse response_in(Execution& execution, Slot slot, unsigned lane) {
  const auto response = std::bit_cast<CancelResponse>(
      std::array{execution.row(slot)[lane], execution.row(slot + 1)[lane]});
  using enum CancelResponse::Result;
  if (response.result != failed && response.result != cancelled) {
    stop(execution.cluster, execution.site(lane),
         {FindingKind::uninitialized, "this register does not hold a response of try_cancel",
          "wait for the request's mbarrier, and then load all 16 bytes of the response"});
  }
  return response;
}

Action decode_is_canceled(Decoder& in) {
  in.require_any({"pred"});
  const Slot p = in.destination(pred);
  return [p, source = in.source(b128)](Execution& execution) {
    for_each_lane(execution.lanes, [&](unsigned lane) {
      const bool failed =
          response_in(execution, source, lane).result == CancelResponse::Result::failed;
      execution.row(p)[lane] = failed ? 0 : 1;
      if (failed) {
        state_of(execution.block()).failed_cancel = execution.step;
      }
    });
  };
}

// Kernels take the index before they test for success, so it is reported only if it is used.
Action decode_first_block(Decoder& in) {
  const std::string_view query = in.require_any(
      {"get_first_ctaid", "get_first_ctaid::x", "get_first_ctaid::y", "get_first_ctaid::z"});
  in.require_any({"b32"});
  const bool is_vector = in.take("v4");
  const std::size_t first_axis = is_vector ? 0 : query.back() - 'x';
  const bool is_discarded = is_vector && in.next_vector_size() == 0;
  const std::vector<Slot> results = in.destinations(b32, is_vector && !is_discarded ? 4 : 1);
  return [=, source = in.source(b128)](Execution& execution) {
    LaneMask failed = 0;
    for_each_lane(execution.lanes, [&](unsigned lane) {
      const CancelResponse response = response_in(execution, source, lane);
      failed |= response.result == CancelResponse::Result::failed ? lane_bit(lane) : 0;
      for (std::size_t i = 0; i < results.size(); ++i) {
        execution.row(results[i])[lane] = i < 3 ? response.first_block.at(first_axis + i) : ~0U;
      }
    });
    values_of(execution).add_to_results(execution, {failed, execution.step, Cause::failed_cancel});
  };
}

Action decode_launch_control(Decoder& in) {
  in.require_any({"b128"});
  if (in.require_any({"try_cancel", "query_cancel"}) == "try_cancel") {
    return decode_try_cancel(in);
  }
  return in.take("is_canceled") ? decode_is_canceled(in) : decode_first_block(in);
}

}  // namespace

void add_launch_control(DecoderTable& table) {
  table["clusterlaunchcontrol"] = decode_launch_control;
}

}  // namespace warpsmith::interp
