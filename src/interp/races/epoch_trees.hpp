// Immutable sets of epochs from many blocks.
//
// When blocks take a lock in turn, each is ordered after all the earlier ones. Copying that
// knowledge would take time quadratic in the grid. So it is a tree, indexed by block, and a join
// shares every branch that it does not change.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <utility>

#include "interp/races/epoch.hpp"

namespace warpsmith::interp {

/// Builds and joins the trees of one launch.
class EpochTrees {
  struct Node;

 public:
  using Tree = std::shared_ptr<const Node>;  ///< Null if it is empty.

  explicit EpochTrees(std::uint64_t blocks);

  /// The epochs must be sorted, and have no marks.
  Tree tree_of(std::span<const Epoch> epochs);
  Tree join(const Tree& a, const Tree& b) { return join(a, b, height_); }
  LaneMask unseen(const Tree& tree, Epoch epoch) const;

 private:
  static constexpr unsigned branch_bits = 3;

  struct Node {
    friend bool operator==(const Node&, const Node&) = default;

    std::array<Tree, 1U << branch_bits> branches;
    Epochs epochs;  // Only in a leaf, which stands for one block.
  };

  // It keeps neither operand alive, so it has no result of its own if the result is one of them.
  struct Join {
    std::weak_ptr<const Node> a;
    std::weak_ptr<const Node> b;
    Tree result;
    bool is_a;
  };

  static std::size_t branch_of(std::uint64_t block, unsigned height);
  Tree join(const Tree& a, const Tree& b, unsigned height);
  void forget_dead_joins();
  Tree join_anew(const Tree& a, const Tree& b, unsigned height);

  unsigned height_;
  // Two flags can have trees that differ in every leaf. Each block then joins the same branches as
  // the block before it did.
  std::map<std::pair<const Node*, const Node*>, Join> known_joins_;
  std::size_t joins_at_last_sweep_ = 0;
};

}  // namespace warpsmith::interp
