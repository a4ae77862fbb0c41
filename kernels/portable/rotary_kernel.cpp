// A thread takes the same piece of a few heads of one token, so that it loads its angles once. A
// piece is two vectors of `run` elements, which hold whole pairs.
#include "portable/rotary_kernel.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include <fmt/core.h>

#include "common/common.hpp"
#include "warpsmith/tile/operations.hpp"

namespace warpsmith::kernels {
namespace {

constexpr int heads_of_thread = 4;

struct RotaryTensors {
  tile::View x;
  tile::View cos;
  tile::View sin;
  tile::View y;
  std::optional<tile::View> positions;
};

// The part of x that a thread takes.
struct RotaryShare {
  Reg piece;
  Reg head_group;
  Reg token;
  Reg sequence;
  Expr exists;
  Expr turned_pieces;  // In a head. Later ones are copied.
};

TokenBatch batch_of_x(const RotaryVariant& variant) {
  return variant.has_batch ? TokenBatch::own : TokenBatch::none;
}

std::vector<Expr> for_each_token(TokenBatch batch, std::vector<Expr> shape) {
  shape.insert(shape.begin(), symbol("tokens"));
  if (batch != TokenBatch::none) {
    shape.insert(shape.begin(), batch == TokenBatch::own ? symbol("batch") : Expr(1));
  }
  return shape;
}

TensorSpec with_any_strides(TensorSpec tensor) {
  for (std::size_t d = 0; d < tensor.shape.size(); ++d) {
    tensor.strides.push_back(symbol(fmt::format("{}_stride{}", tensor.name, d)));
  }
  return tensor;
}

RotaryTensors declare_tensors(tile::Builder& k, const RotaryVariant& variant) {
  const auto in_vectors = [&](const TensorSpec& packed) {
    TensorSpec tensor = with_any_strides(packed);
    tensor.strides.back() = 1;
    tensor.alignment = std::min(variant.run * size_of(tensor.dtype), rotary_access_bytes);
    return k.tensor(tensor);
  };
  const Expr pairs = symbol("pairs");
  const std::vector heads = for_each_token(batch_of_x(variant), {symbol("heads"), symbol("size")});
  const std::vector angles = variant.position_type ? std::vector{symbol("count"), pairs}
                                                   : for_each_token(variant.angle_batch, {pairs});
  RotaryTensors tensors = {in_vectors({"x", Direction::input, variant.dtype, heads}),
                           in_vectors({"cos", Direction::input, variant.angle_type, angles}),
                           in_vectors({"sin", Direction::input, variant.angle_type, angles}),
                           in_vectors({"y", Direction::output, variant.dtype, heads, {}, 0, {"x"}}),
                           std::nullopt};
  if (variant.position_type) {
    tensors.positions =
        k.tensor(with_any_strides({"positions", Direction::input, *variant.position_type,
                                   for_each_token(variant.angle_batch, {})}));
  }
  k.signature().requirements.push_back({2 * pairs <= symbol("size"), "a head has too few pairs"});
  k.signature().requirements.push_back(
      {pairs % variant.run == 0, "this variant takes more pairs at a time"});
  return tensors;
}

// Also sets the grid.
RotaryShare find_share(tile::Builder& k, const RotaryVariant& variant) {
  const Expr pieces = ceil_div(symbol("size"), 2 * variant.run);
  const Expr groups = ceil_div(symbol("heads"), heads_of_thread);
  const Expr sequences = variant.has_batch ? symbol("batch") : Expr(1);
  const Expr threads = sequences * symbol("tokens") * groups * pieces;
  k.signature().requirements.push_back({threads <= max_size, "x is too large for one launch"});
  k.grid(ceil_div(threads, rotary_threads));

  const Reg thread = k.let(k.block_id() * rotary_threads + k.thread(), "thread");
  Reg rest = thread;
  const auto split_off = [&](const Expr& count, std::string_view name) {
    const Expr divisor = k.value(u32, count);
    const Reg whole = std::exchange(rest, k.let(rest / divisor));
    return k.let(whole - rest * divisor, name);
  };
  return {.piece = split_off(pieces, "piece"),
          .head_group = split_off(groups, "head_group"),
          .token = split_off(symbol("tokens"), "token"),
          .sequence = rest,
          .exists = thread < k.value(u32, threads),
          .turned_pieces = k.value(u32, symbol("pairs") / variant.run)};
}

class Rotation {
 public:
  Rotation(tile::Builder& k, const RotaryVariant& variant, const RotaryShare& own)
      : k(k), variant_(variant), own_(own) {}

  void apply(const RotaryTensors& tensors) const {
    const Piece from = piece_of(tensors.x);
    const Piece x = {load(from[0]), load(from[1])};
    const Angles angles = load_angles(tensors);
    const Piece to = piece_of(tensors.y);
    for (const int vector : {0, 1}) {
      k.scope([&] {
        const tile::Tile y = registers_for(to.at(vector));
        tile::assign(k, y, [&](int i) {
          const int place = vector * variant_.run + i % variant_.run;
          return cast(y.dtype, result(x, angles, i / variant_.run, place));
        });
        tile::copy(k, tile::Scope::thread, to.at(vector), y);
      });
    }
  }

 private:
  // Each vector has a row for each of the thread's heads.
  using Piece = std::array<tile::Tile, 2>;

  struct Angles {
    tile::Tile cos;
    tile::Tile sin;
  };

  Expr is_turned() const { return own_.piece < own_.turned_pieces; }

  tile::View of_token(const tile::View& tensor, TokenBatch batch) const {
    if (batch == TokenBatch::none) {
      return tensor[own_.token];
    }
    return tensor[batch == TokenBatch::own ? Expr(own_.sequence) : Expr(0)][own_.token];
  }

  // The vectors are neighbours, unless they hold the two halves of pairs that are not interleaved.
  Piece piece_of(const tile::View& tensor) const {
    const tile::View heads = of_token(tensor, batch_of_x(variant_));
    const Expr is_split = variant_.is_interleaved ? Expr(false) : is_turned();
    const auto vector = [&](const Expr& if_split, const Expr& otherwise) {
      const Reg index = k.let(select(is_split, if_split, otherwise));
      return heads.tile({heads_of_thread, variant_.run}, own_.head_group, index);
    };
    return {vector(own_.piece, 2 * own_.piece),
            vector(own_.piece + own_.turned_pieces, 2 * own_.piece + 1)};
  }

  tile::Tile registers_for(const tile::Tile& memory) const {
    return k.registers(memory.dtype, tile::Fragment::dealt(memory.shape, 1, variant_.run));
  }

  tile::Tile load(const tile::Tile& memory) const {
    const tile::Tile held = registers_for(memory);
    tile::copy(k, tile::Scope::thread, held, memory);
    return held;
  }

  Reg load_position(const tile::View& positions, const Expr& count) const {
    const Reg given = k.load(of_token(positions, variant_.angle_batch).at({}));
    const Expr is_outside = cast(u64, cast(s64, given)) >= cast(u64, count);
    trap_if(k, k.let(is_outside, "position_is_outside_the_tables"));
    return k.let(cast(u32, given), "position");
  }

  Angles load_angles(const RotaryTensors& tensors) const {
    std::optional<Reg> position;
    if (tensors.positions) {
      position = load_position(*tensors.positions, tensors.cos.sizes[0]);
    }
    const auto load_from = [&](const tile::View& table) {
      const tile::View row = position ? table[*position] : of_token(table, variant_.angle_batch);
      return load(row.tile({1, variant_.run}, 0, own_.piece));
    };
    return {load_from(tensors.cos), load_from(tensors.sin)};
  }

  // `place` counts the elements of both vectors.
  Expr result(const Piece& x, const Angles& angles, int head, int place) const {
    const int run = variant_.run;
    const auto element = [&](int at) {
      return cast(f32, x.at(at / run).element(head * run + at % run));
    };
    const int partner = place ^ (variant_.is_interleaved ? 1 : run);
    const int pair = variant_.is_interleaved ? place / 2 : place % run;
    const Expr across = element(partner) * cast(f32, angles.sin.element(pair));
    const bool subtracts = (place < partner) != variant_.is_inverse;
    const Expr turned = math::fma(element(place), cast(f32, angles.cos.element(pair)),
                                  subtracts ? -across : across);
    return select(is_turned(), turned, element(place));
  }

  tile::Builder& k;
  const RotaryVariant& variant_;
  const RotaryShare& own_;
};

}  // namespace

void build_rotary(tile::Builder& k, const RotaryVariant& variant) {
  const RotaryTensors tensors = declare_tensors(k, variant);
  const RotaryShare own = find_share(k, variant);
  k.wait_for_previous_kernel();
  k.if_(own.exists, [&] { Rotation(k, variant, own).apply(tensors); });
}

}  // namespace warpsmith::kernels
