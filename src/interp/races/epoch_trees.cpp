#include "interp/races/epoch_trees.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace warpsmith::interp {

EpochTrees::EpochTrees(std::uint64_t blocks)
    : height_((static_cast<unsigned>(std::bit_width(blocks - 1)) + branch_bits - 1) / branch_bits) {
}

std::size_t EpochTrees::branch_of(std::uint64_t block, unsigned height) {
  return (block >> (branch_bits * (height - 1))) % (1U << branch_bits);
}

EpochTrees::Tree EpochTrees::tree_of(std::span<const Epoch> epochs) {
  Tree whole;
  while (!epochs.empty()) {
    const std::uint64_t block = block_of(epochs.front().actor);
    const auto end = std::ranges::find_if(
        epochs, [&](const Epoch& epoch) { return block_of(epoch.actor) != block; });
    Tree path = std::make_shared<const Node>(Node{{}, {epochs.begin(), end}});
    for (unsigned height = 1; height <= height_; ++height) {
      Node parent;
      parent.branches.at(branch_of(block, height)) = std::move(path);
      path = std::make_shared<const Node>(std::move(parent));
    }
    whole = join(whole, path);
    epochs = {end, epochs.end()};
  }
  return whole;
}

LaneMask EpochTrees::unseen(const Tree& tree, Epoch epoch) const {
  const Node* node = tree.get();
  for (unsigned height = height_; height > 0 && node != nullptr; --height) {
    node = node->branches.at(branch_of(block_of(epoch.actor), height)).get();
  }
  return node == nullptr ? epoch.lanes : unseen_in(node->epochs, epoch);
}

EpochTrees::Tree EpochTrees::join(const Tree& a, const Tree& b, unsigned height) {
  if (a == b || a == nullptr || b == nullptr) {
    return a == nullptr ? b : a;
  }
  if (height == 0) {
    return join_anew(a, b, height);
  }
  // A weak pointer keeps its node's address from being reused.
  if (const auto known = known_joins_.find({a.get(), b.get()}); known != known_joins_.end()) {
    const Tree& operand = known->second.is_a ? a : b;
    return known->second.result != nullptr ? known->second.result : operand;
  }
  Tree result = join_anew(a, b, height);
  forget_dead_joins();
  known_joins_[{a.get(), b.get()}] = {a, b, result == a || result == b ? nullptr : result,
                                      result == a};
  return result;
}

void EpochTrees::forget_dead_joins() {
  constexpr std::size_t fewest = 256;
  if (known_joins_.size() > 2 * joins_at_last_sweep_ + fewest) {
    std::erase_if(known_joins_, [](const auto& known) {
      return known.second.a.expired() || known.second.b.expired();
    });
    joins_at_last_sweep_ = known_joins_.size();
  }
}

EpochTrees::Tree EpochTrees::join_anew(const Tree& a, const Tree& b, unsigned height) {
  Node joined = {{}, latest_of(a->epochs, b->epochs)};
  for (std::size_t i = 0; height > 0 && i < joined.branches.size(); ++i) {
    joined.branches.at(i) = join(a->branches.at(i), b->branches.at(i), height - 1);
  }
  if (joined == *a) {
    return a;
  }
  return joined == *b ? b : std::make_shared<const Node>(std::move(joined));
}

}  // namespace warpsmith::interp
