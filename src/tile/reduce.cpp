// `reduce` combines values within each thread, then within each warp by shuffles, and then between
// warps through shared memory.
#include <bit>
#include <optional>

#include "tile/standard_lowerers.hpp"

namespace warpsmith::tile {
namespace {

bool is_reduced(const Digit& digit, Per per) {
  return (digit.down != 0 && per != Per::row) || (digit.across != 0 && per != Per::column);
}

void combine_own_values(Builder& k, const Reduce& reduce) {
  const Fragment& fragment = *reduce.from.fragment;
  std::vector<bool> has_begun(reduce.to.regs.size());
  for (int value = 0; value < fragment.values(); ++value) {
    const Cell cell = fragment.cell(0, value);
    const int result = value_at(*reduce.to.fragment, {reduce.per == Per::row ? cell.row : 0,
                                                      reduce.per == Per::column ? cell.column : 0});
    const Reg to = reduce.to.regs[result];
    const Reg from = reduce.from.regs[value];
    k.set(to, has_begun[result] ? reduce.combine(to, from) : Expr(from));
    has_begun[result] = true;
  }
}

// `peers` are the digits of the thread index that distinguish the threads whose partial results
// must still be combined.
void combine_through_memory(Builder& k, const Reduce& reduce, const Modes& peers) {
  const Regs results = reduce.to.regs;
  const int threads = k.threads();
  const Pointer slots = k.shared(reduce.to.dtype, threads * results.size());
  Expr first = k.thread();
  for (const Mode& mode : peers) {
    first = first - k.thread(reduce.scope) / mode.stride % mode.size * mode.stride;
  }
  Pointer firsts = slots + first;
  firsts.address = k.let(firsts.address);
  for (int i = 0; i < results.size(); ++i) {
    k.store(slots + k.thread() + i * threads, results[i]);
  }
  k.barrier(reduce.scope);
  const Layout others = Layout::of({peers});
  for (int i = 0; i < results.size() * others.size(); ++i) {
    const int peer = i % others.size();
    const int result = i / others.size();
    k.scope([&] {
      const Reg part = k.load(firsts + (result * threads + others(peer)));
      k.set(results[result], peer == 0 ? Expr(part) : reduce.combine(results[result], part));
    });
  }
  k.barrier(reduce.scope);  // Lets the next iteration of a loop overwrite the slots.
}

}  // namespace

Fragment reduced(const Fragment& fragment, Per per) {
  std::vector<Digit> threads = fragment.thread_digits();
  for (Digit& digit : threads) {
    digit = is_reduced(digit, per) ? Digit{digit.size} : digit;
  }
  std::vector<Digit> values = fragment.value_digits();
  std::erase_if(values, [&](const Digit& digit) { return is_reduced(digit, per); });
  return {threads, values};
}

int value_at(const Fragment& fragment, Cell cell) {
  int value = 0;
  int weight = 1;
  for (const Digit& digit : fragment.value_digits()) {
    const int steps = digit.down != 0 ? cell.row / digit.down : cell.column / digit.across;
    value += steps % digit.size * weight;
    weight *= digit.size;
  }
  return value;
}

void reduce_by_shuffles(Builder& k, const Reduce& reduce) {
  const Fragment& fragment = *reduce.from.fragment;
  reduce.require(size_of(reduce.from.dtype) >= 4, "elements of 32 or 64 bits; widen them with map");
  reduce.require(fragment.threads() == k.threads(reduce.scope),
                 "a fragment that is distributed over all the threads of the scope");
  combine_own_values(k, reduce);
  Modes peers;
  int weight = 1;
  for (const Digit& digit : fragment.thread_digits()) {
    Mode left = {is_reduced(digit, reduce.per) ? digit.size : 1, weight};
    weight *= digit.size;
    while (left.size % 2 == 0 && std::has_single_bit(static_cast<unsigned>(left.stride)) &&
           left.stride < k.lanes()) {
      for (const Reg result : reduce.to.regs) {
        k.scope([&] { k.set(result, reduce.combine(result, k.shuffle_xor(result, left.stride))); });
      }
      left = {left.size / 2, left.stride * 2};
    }
    if (left.size > 1) {
      peers.push_back(left);
    }
  }
  if (!peers.empty()) {
    combine_through_memory(k, reduce, peers);
  }
}

}  // namespace warpsmith::tile
