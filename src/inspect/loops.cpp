// A backward branch is not always a loop: ptxas moves the retry of a wait to the end of the kernel,
// and branches back from there. So a loop is a strongly connected part of the control flow, and the
// loops inside it are the parts that remain without the branch that repeats it.
#include "inspect/loops.hpp"

#include <algorithm>
#include <deque>
#include <functional>
#include <map>
#include <numeric>
#include <utility>

#include "warpsmith/support/text.hpp"

namespace warpsmith::inspection {
namespace {

using Indices = std::vector<std::size_t>;

std::vector<OpcodeCount> sorted_mix(const std::map<std::string, std::size_t>& counts) {
  std::vector<OpcodeCount> mix;
  mix.reserve(counts.size());
  for (const auto& [opcode, count] : counts) {
    mix.push_back({opcode, count});
  }
  std::ranges::stable_sort(mix, std::greater<>(), &OpcodeCount::count);
  return mix;
}

// Every list of instructions that it calls a region or a body is sorted.
class LoopFinder {
 public:
  LoopFinder(const std::vector<MachineInstruction>& code, Successors successors)
      : code_(code),
        successors_(std::move(successors)),
        predecessors_(code.size()),
        is_unvisited_(code.size()) {
    for (std::size_t from = 0; from < successors_.size(); ++from) {
      for (const std::size_t to : successors_[from]) {
        predecessors_[to].push_back(from);
      }
    }
  }

  void find_in(const Indices& region, int depth, std::vector<MachineLoop>& loops) {
    for (const Indices& body : cycles_in(region)) {
      const std::size_t header = header_of(body);
      const std::size_t latch = latch_of(header, body);
      loops.push_back(describe(body, header, latch));
      loops.back().depth = depth;
      std::erase(successors_[latch], header);
      std::erase(predecessors_[header], latch);
      find_in(body, depth + 1, loops);
    }
  }

 private:
  // A depth-first walk of unvisited instructions, which appends each as it leaves it.
  void walk(const Successors& edges, std::size_t start, Indices& left) {
    std::vector<std::pair<std::size_t, std::size_t>> path;  // Instructions and their next edges.
    const auto enter = [&](std::size_t index) {
      if (is_unvisited_[index]) {
        is_unvisited_[index] = false;
        path.emplace_back(index, 0);
      }
    };
    enter(start);
    while (!path.empty()) {
      auto& [index, edge] = path.back();
      if (edge < edges[index].size()) {
        enter(edges[index][edge++]);
      } else {
        left.push_back(index);
        path.pop_back();
      }
    }
  }

  void mark_unvisited(const Indices& region) {
    for (const std::size_t index : region) {
      is_unvisited_[index] = true;
    }
  }

  // Kosaraju's algorithm.
  std::vector<Indices> cycles_in(const Indices& region) {
    Indices order;
    mark_unvisited(region);
    for (const std::size_t index : region) {
      walk(successors_, index, order);
    }
    std::ranges::reverse(order);
    std::vector<Indices> cycles;
    mark_unvisited(region);
    for (const std::size_t index : order) {
      Indices body;
      walk(predecessors_, index, body);
      if (body.size() > 1 || (body.size() == 1 && contains(successors_[index], index))) {
        std::ranges::sort(body);
        cycles.push_back(std::move(body));
      }
    }
    std::ranges::sort(cycles);
    return cycles;
  }

  // The first instruction at which the loop can be entered. A compiler may place the end of a loop
  // before its start.
  std::size_t header_of(const Indices& body) const {
    const auto is_outside = [&](std::size_t index) {
      return !std::ranges::binary_search(body, index);
    };
    const auto header = std::ranges::find_if(body, [&](std::size_t index) {
      return index == 0 || std::ranges::any_of(predecessors_[index], is_outside);
    });
    return header == body.end() ? body.front() : *header;
  }

  // The last instruction that repeats the loop.
  std::size_t latch_of(std::size_t header, const Indices& body) const {
    std::size_t latch = 0;
    for (const std::size_t index : predecessors_[header]) {
      latch = std::ranges::binary_search(body, index) ? std::max(latch, index) : latch;
    }
    return latch;
  }

  // Counts the instructions on the path, with both of its ends.
  std::size_t shortest_path(const Indices& body, std::size_t from, std::size_t to) const {
    std::map<std::size_t, std::size_t> lengths = {{from, 1}};
    for (std::deque<std::size_t> open = {from}; !open.empty(); open.pop_front()) {
      const std::size_t length = lengths[open.front()] + 1;
      for (const std::size_t next : successors_[open.front()]) {
        if (std::ranges::binary_search(body, next) && lengths.emplace(next, length).second) {
          open.push_back(next);
        }
      }
    }
    return lengths[to];
  }

  MachineLoop describe(const Indices& body, std::size_t header, std::size_t latch) const {
    MachineLoop loop = {.first = body.front(),
                        .last = std::max(header, latch),
                        .shortest_iteration = shortest_path(body, header, latch),
                        .source = code_[latch].source};
    std::map<std::string, std::size_t> counts;
    for (const std::size_t index : body) {
      if (index > loop.last + 1) {
        break;
      }
      loop.last = std::max(loop.last, index);
      ++loop.instructions;
      ++counts[code_[index].opcode];
    }
    loop.out_of_line = body.size() - loop.instructions;
    loop.mix = sorted_mix(counts);
    return loop;
  }

  const std::vector<MachineInstruction>& code_;
  Successors successors_;
  Successors predecessors_;
  std::vector<bool> is_unvisited_;
};

}  // namespace

std::vector<MachineLoop> find_loops(const std::vector<MachineInstruction>& code,
                                    Successors successors) {
  Indices all(code.size());
  std::iota(all.begin(), all.end(), 0);
  std::vector<MachineLoop> loops;
  LoopFinder(code, std::move(successors)).find_in(all, 1, loops);
  return loops;
}

}  // namespace warpsmith::inspection
