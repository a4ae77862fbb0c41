// tcgen05.alloc, dealloc and relinquish_alloc_permit.
//
// The manual lets either warp of a pair wait for the other, and does not promise that it will. So
// both wait here, which finds the hangs, but their meeting orders no access.
#include "interp/ptx/tcgen05/allocation.hpp"

#include <algorithm>
#include <bit>
#include <set>
#include <utility>

#include <fmt/core.h>

#include "interp/ptx/matrix/matrix_operands.hpp"
#include "interp/ptx/tcgen05/decoders.hpp"
#include "interp/ptx/tcgen05/hazards.hpp"
#include "interp/ptx/tcgen05/issue.hpp"

namespace warpsmith::interp {
namespace {

void report_request(Cluster& cluster, const Request& request, std::uint32_t other_step,
                    const std::function<Explanation(const std::string& other_line)>& explain) {
  report(cluster, {FindingKind::tensor_memory, request.site, other_step},
         [&] { return explain(cluster.grid.findings.line_in_words(other_step)); });
}

Request start_request(Execution& execution, bool allocates, Slot count) {
  const unsigned columns = uniform_word(execution, count, "the number of columns");
  if (columns < allocation_unit || columns > tensor_columns || !std::has_single_bit(columns)) {
    stop(execution.cluster, execution.site(),
         {FindingKind::tensor_memory,
          fmt::format("the number of columns must be 32, 64, 128, 256 or 512, not {}", columns),
          "round it up to a power of two"});
  }
  return {allocates, execution.site(), start_warp_wide(execution), columns};
}

void check_permit(Cluster& cluster, const Request& request) {
  TensorMemory& memory = tensor_memory_of(cluster, request.site.block);
  if (memory.relinquished_at) {
    report_request(cluster, request, *memory.relinquished_at, [](const auto& line) -> Explanation {
      return {"this allocates tensor memory after the block gave up its permit at " + line,
              "run tcgen05.relinquish_alloc_permit after the block's last tcgen05.alloc"};
    });
  }
  const std::optional<Request> last = std::exchange(memory.last_allocation, request);
  if (last && request.columns > last->columns) {
    report_request(cluster, request, last->site.step, [&](const auto& line) -> Explanation {
      return {fmt::format("this allocates {} columns after the {} at {}, but a block's allocations "
                          "must not grow",
                          request.columns, last->columns, line),
              "allocate the largest first, or everything at once"};
    });
  }
}

// The two warps exchange the address through each other's shared memory.
void check_peer_has_started(Cluster& cluster, const Request& request) {
  const std::uint32_t peer = request.site.block ^ 1U;
  const Epoch start = {actor(cluster.blocks[peer].index, Agent::thread, 0), 1, lane_bit(0)};
  if (!cluster.warp_at(request.site).clocks.come_after(all_lanes, start)) {
    report(cluster, {FindingKind::tensor_memory, request.site}, [&]() -> Explanation {
      return {fmt::format("this allocates for a pair, but block {} of the cluster may not have "
                          "started yet",
                          peer),
              "put a cluster barrier before tcgen05.alloc; a .relaxed one is enough"};
    });
  }
}

void check_same_operands(Cluster& cluster, const Request& own, const Request& peers) {
  const auto in_words = [](const Request& request) {
    return request.allocates
               ? fmt::format("allocates {} columns, for the address at shared offset {}",
                             request.columns, request.result)
               : fmt::format("frees {} columns from column {}", request.columns, request.column);
  };
  if (own.columns != peers.columns || own.column != peers.column || own.result != peers.result) {
    stop(cluster, own.site,
         {FindingKind::tensor_memory,
          fmt::format("this {}, but its peer at {} {}", in_words(own),
                      cluster.grid.findings.line_in_words(peers.site.point()), in_words(peers)),
          "pass the same operands in both blocks of the pair"});
  }
}

// The first allocation gets column 0, which kernels take for granted.
std::optional<unsigned> find_room(const TensorMemory& memory, unsigned columns) {
  for (unsigned column = 0; column < tensor_columns; column += columns) {
    if (std::ranges::none_of(memory.allocations, [&](const auto& entry) {
          return entry.first < column + columns && column < entry.second.end();
        })) {
      return column;
    }
  }
  return std::nullopt;
}

void allocate_columns(TensorMemory& memory, const Request& own, const Request& peers) {
  memory.allocations.emplace(own.column, Allocation{own, peers});
  for (Quarter& quarter : memory.quarters) {
    quarter.clear(own.column, own.columns);
  }
}

const Allocation& allocation_freed_by(Cluster& cluster, const Request& request) {
  const TensorMemory& memory = tensor_memory_of(cluster, request.site.block);
  const auto found = memory.allocations.find(request.column);
  if (found == memory.allocations.end()) {
    stop(cluster, request.site,
         {FindingKind::tensor_memory,
          fmt::format("this frees tensor memory at column {}, where no allocation starts",
                      request.column),
          "free each allocation once, in one warp, with the address that tcgen05.alloc gave"});
  }
  const Request& made = found->second.own;
  if (made.columns != request.columns) {
    stop(cluster, request.site,
         {FindingKind::tensor_memory,
          fmt::format("this frees {} columns, but the allocation from {} has {}", request.columns,
                      cluster.grid.findings.line_in_words(made.site.point()), made.columns),
          "pass the same number of columns as to tcgen05.alloc"});
  }
  return found->second;
}

// Every access by either block of a pair must be over, and so must both sides of the allocation.
void check_free(Cluster& cluster, const Request& request, const Request& peers) {
  const Allocation& allocation = allocation_freed_by(cluster, request);
  for (const Request* made : {&allocation.own, &allocation.peers}) {
    if (!cluster.warp_at(request.site).clocks.come_after(all_lanes, made->epoch)) {
      report_request(cluster, request, made->site.step, [&](const auto& line) -> Explanation {
        return {fmt::format("this frees tensor memory, although the tcgen05.alloc at {} may not "
                            "have ended in block {} of the cluster",
                            line, made->site.block),
                "put a barrier between the two, which for a pair must be a cluster barrier"};
      });
    }
  }
  for (const std::uint32_t rank : std::set{request.site.block, peers.site.block}) {
    for (unsigned quarter = 0; quarter < quarter_count; ++quarter) {
      const Region region = {rank, quarter, all_lanes, request.column, request.columns};
      check_order(cluster,
                  {TensorOperation::dealloc, request.site, request.epoch, Use::write, region},
                  tensor_memory_of(cluster, rank).quarters.at(quarter).history);
    }
  }
}

// The cells keep their values, so that a kernel that frees them early still shows its result.
void free_columns(TensorMemory& memory, const Request& request) {
  memory.allocations.erase(request.column);
  std::fill_n(&memory.freed_at.at(request.column / allocation_unit),
              request.columns / allocation_unit, request.site.step);
  for (Quarter& quarter : memory.quarters) {
    std::erase_if(quarter.history, [&](const TensorAccess& access) {
      return access.region.column - request.column < request.columns;
    });
  }
}

// Carries out one block's side of a request, and wakes the warps that may have waited for it.
void carry_out(Cluster& cluster, Request& own, const Request& peers) {
  TensorMemory& memory = tensor_memory_of(cluster, own.site.block);
  if (own.allocates) {
    allocate_columns(memory, own, peers);
  } else {
    free_columns(memory, own);
  }
  own.is_granted = true;
  ++cluster.progress;
  for (Warp& warp : cluster.blocks[own.site.block].warps) {
    for (const Wait::On on :
         {Wait::On::tensor_memory, Wait::On::peer_to_allocate, Wait::On::peer_to_free}) {
      warp.waiting &= ~warp.waiting_on(on);
    }
  }
}

// Grants both sides at once, unless there is no room yet. For a single block, `peers` is `own`.
void grant(Cluster& cluster, Request& own, Request& peers) {
  const bool is_pair = &own != &peers;
  check_same_operands(cluster, own, peers);
  if (own.allocates) {
    const std::optional<unsigned> column =
        find_room(tensor_memory_of(cluster, own.site.block), own.columns);
    if (!column) {
      return;
    }
    own.column = *column;
    peers.column = *column;
  } else {
    check_free(cluster, own, peers);
    if (is_pair) {
      check_free(cluster, peers, own);
    }
  }
  carry_out(cluster, own, peers);
  if (is_pair) {
    carry_out(cluster, peers, own);
  }
}

Request* find_peer(Cluster& cluster, const Request& own) {
  for (auto& [warp, request] : tensor_memory_of(cluster, own.site.block ^ 1U).requests) {
    if (!request.is_granted && request.allocates == own.allocates) {
      return &request;
    }
  }
  return nullptr;
}

// Returns the request once it is granted. Until then the warp waits, and runs the step again when
// it is woken.
std::optional<Request> submit(Execution& execution, unsigned blocks,
                              const std::function<Request()>& start) {
  if (!gather_whole_warp(execution)) {
    return std::nullopt;
  }
  first_of_group(execution, blocks);
  Cluster& cluster = execution.cluster;
  auto& requests = tensor_memory_of(cluster, execution.warp.block).requests;
  if (!requests.contains(execution.warp.index)) {
    requests.emplace(execution.warp.index, start());
  }
  Request& own = requests.at(execution.warp.index);
  Request* peers = blocks == 1 ? &own : find_peer(cluster, own);
  if (!own.is_granted && peers != nullptr) {
    grant(cluster, own, *peers);
  }
  if (own.is_granted) {
    return requests.extract(execution.warp.index).mapped();
  }
  const Wait::On peer = own.allocates ? Wait::On::peer_to_allocate : Wait::On::peer_to_free;
  execution.wait(all_lanes, {peers == nullptr ? peer : Wait::On::tensor_memory, own.columns});
  return std::nullopt;
}

struct Alloc {
  unsigned blocks;
  AddressOperand result;
  Slot count;

  void operator()(Execution& execution) const {
    const std::optional<Request> request =
        submit(execution, blocks, [&] { return start(execution); });
    if (request) {
      const auto address = std::bit_cast<std::array<std::byte, 4>>(request->column);
      Access store = store_of(execution);
      store.epoch = start_warp_wide(execution);
      store.incoming = address.data();
      std::ranges::copy(address, execution.cluster.access(store));
    }
  }

  Access store_of(const Execution& execution) const {
    Access store = result.access(execution, 0, 4, Use::write);
    store.path = Path::allocation;
    Cluster::resolve(store);
    if (store.space != Space::shared || store.address >> 24U != execution.warp.block) {
      stop(execution.cluster, store.site,
           {FindingKind::out_of_bounds,
            "tcgen05.alloc must store its result in the block's own shared memory",
            "pass the address of a 32-bit shared variable"});
    }
    return store;
  }

  Request start(Execution& execution) const {
    Request request = start_request(execution, true, count);
    request.result = shared_address(0, store_of(execution).address) - shared_base;
    check_permit(execution.cluster, request);
    if (blocks == 2) {
      check_peer_has_started(execution.cluster, request);
    }
    return request;
  }
};

}  // namespace

Action decode_alloc(Decoder& in) {
  require_warp_wide(in);
  in.require_any({"b32"});
  return Alloc{take_cta_group(in), in.address(in.take_space()), in.source(u32)};
}

Action decode_dealloc(Decoder& in) {
  require_warp_wide(in);
  in.require_any({"b32"});
  const unsigned blocks = take_cta_group(in);
  const Slot address = in.source(u32);
  return [=, count = in.source(u32)](Execution& execution) {
    submit(execution, blocks, [&] {
      Request request = start_request(execution, false, count);
      request.column = TensorAddress(uniform_word(execution, address, "the address")).column;
      return request;
    });
  };
}

Action decode_relinquish(Decoder& in) {
  require_warp_wide(in);
  return [blocks = take_cta_group(in)](Execution& execution) {
    if (gather_whole_warp(execution)) {
      first_of_group(execution, blocks);
      tensor_memory_of(execution.cluster, execution.warp.block).relinquished_at = execution.step;
    }
  };
}

void check_tensor_memory_is_free(const Execution& execution) {
  const std::shared_ptr<TensorMemory>& memory = state_of(execution.block()).tensor_memory;
  if (memory == nullptr) {
    return;
  }
  for (const auto& entry : memory->allocations) {
    const Request& made = entry.second.own;
    report_request(execution.cluster, made, execution.step, [&](const auto& line) -> Explanation {
      return {fmt::format("the {} columns of tensor memory that this allocates are never freed",
                          made.columns),
              "run tcgen05.dealloc in one warp, after a barrier, on every path to the kernel's end",
              {"the block ends at " + line}};
    });
  }
}

}  // namespace warpsmith::interp
