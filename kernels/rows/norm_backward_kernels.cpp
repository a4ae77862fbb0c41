// With scale = 1 / sqrt(mean(x^2) + epsilon) and g = dy * weight, RMSNorm has:
//
//   dx = (g - x * mean(g * x) * scale^2) * scale
//   dweight = the sum over rows of dy * x * scale
//
// LayerNorm has the same with x - mean(x) for x and g - mean(g) for g. Its dbias is the sum of dy.
//
// A team processes many rows, and accumulates their part of those sums in registers. If the rows
// are not resident, it accumulates in its row of the workspace instead.
#include "rows/norm_backward_kernels.hpp"

#include <algorithm>

#include "common/common.hpp"
#include "rows/centre.hpp"
#include "rows/constants.hpp"
#include "rows/reduction.hpp"
#include "rows/team.hpp"

namespace warpsmith::kernels::rows {
namespace {

Reg load_workspace(ptx::Builder& k, const ColumnSum& of, Direction direction) {
  TensorSpec workspace = {of.workspace, direction,    u8, {symbol("workspace_bytes")},
                          {},           widest_access};
  workspace.is_partly_written = direction == Direction::output;
  return k.load_tensor(workspace);
}

// A team's part of a `ColumnSum`.
class PartialSum {
 public:
  PartialSum(ptx::Builder& k, const Team& team, const ColumnSum& of)
      : k(k),
        team_(team),
        is_of_weight_(of.is_of_weight),
        workspace_(load_workspace(k, of, Direction::output)) {
    for (const Access& access : team.first_chunk()) {
      sums_.push_back(zeros(k, team.elements_of(access), of.gradient));
    }
  }

  void start_chunk(const Chunk& chunk) { team_.reload(loaded_, own_row(), chunk, Use::again); }

  void add(const Access& access, Regs dy, Regs normalized) const {
    const bool is_resident = team_.variant().coverage == Coverage::resident;
    const Regs sums = is_resident ? sums_[access.index] : widen(k, loaded_[access.index]);
    for (int i = 0; i < sums.size(); ++i) {
      k.set(sums[i], is_of_weight_ ? math::fma(dy[i], normalized[i], sums[i]) : sums[i] + dy[i]);
    }
    if (!is_resident) {
      team_.store(own_row(), access, sums, Use::again);
    }
  }

  // Teams that share a warp add up their registers, and the first team stores the result.
  void store_registers() const {
    const int row_threads = team_.variant().row_threads;
    for (const Regs values : sums_) {
      for (const Reg value : values) {
        reduce_lanes(k, value, std::plus(), warp_size, row_threads);
      }
    }
    const Row row = own_row();
    const auto store_chunk = [&](const Chunk& chunk) {
      for (const Access& access : chunk) {
        team_.store(row, access, sums_[access.index], Use::again);
      }
    };
    team_.for_each_chunk(store_chunk, k.let(ptx::tid.x % warp_size < row_threads, "is_first_team"));
  }

 private:
  // Computed where it is used, so that it takes no registers in the loop over resident rows.
  Row own_row() const {
    const Variant& variant = team_.variant();
    const Expr index = variant.block_rows() > 1
                           ? ptx::ctaid.x * partials_of_cluster(variant) + ptx::tid.x / warp_size
                           : ptx::ctaid.x / variant.cluster_blocks;
    const Expr offset = cast(u64, index) * cast(u64, team_.width()) * size_of(f32);
    return team_.row_at(k.let(workspace_ + offset), f32);
  }

  ptx::Builder& k;
  const Team& team_;
  bool is_of_weight_;
  Reg workspace_;
  std::vector<Regs> sums_;
  Fragment loaded_;
};

class Backward {
 public:
  Backward(ptx::Builder& k, const Variant& variant, Norm norm)
      : k(k), norm_(norm), team_(k, variant), reduction_(k, variant) {
    // The grid size assumes this many blocks per multiprocessor.
    k.minnctapersm(variant.blocks_at_128_registers());
    x_ = team_.input("x");
    weight_ = team_.weight();
    if (is_centred()) {
      team_.bias();  // It is never read, but gives its gradient a type.
    }
    dy_ = team_.input("dy");
    dx_ = team_.output("dx");
    epsilon_ = k.load_param(f32, "epsilon");
    inverse_width_ = reciprocal(k, cast(f32, team_.width()));
    team_.align_to(team_.row_of(dx_), Stores::other_rows);
    for (const ColumnSum& sum : column_sums(norm, variant)) {
      partial_sums_.emplace_back(k, team_, sum);
    }
  }

  void build() {
    wait_for_earlier_kernels(k, team_.variant());
    if (is_resident()) {
      team_.for_each_row([&] { take_row(); });
      std::ranges::for_each(partial_sums_, &PartialSum::store_registers);
    } else {
      std::ranges::for_each(partial_sums_, &PartialSum::store_registers);
      team_.for_each_row([&] { take_row(); });
    }
  }

 private:
  // Sums over a row, in the pairs that a reduction takes. Here x is relative to the centre.
  struct Moments {
    Regs second;  // Of x * x and g * x.
    Regs first;   // Of x and g. Only LayerNorm needs them.
  };

  struct Factors {
    Reg scale;
    Reg of_x;  // -mean(g * x) * scale^2
    Reg miss;
    Reg mean_of_g;
  };

  bool is_resident() const { return team_.variant().coverage == Coverage::resident; }
  bool is_centred() const { return norm_ == Norm::layer; }

  void take_row() {
    const Row x = team_.row_of(x_);
    const Row dy = team_.row_of(dy_);
    const Row dx = team_.row_of(dx_);
    const Factors factors = factors_from(moments_of(x, dy));
    team_.for_each_chunk([&](const Chunk& chunk) {
      team_.reload(xs_, x, chunk, Use::last);
      team_.reload(dys_, dy, chunk, Use::last);
      for (PartialSum& sum : partial_sums_) {
        sum.start_chunk(chunk);
      }
      Constants weights(k, team_, weight_, chunk, 4, 0.0);
      for (const Access& access : chunk) {
        team_.store(dx, access, gradients(access, weights.take(access), factors));
      }
    });
  }

  Moments moments_of(const Row& x, const Row& dy) {
    if (is_centred() && !is_resident()) {
      const Chunk first = team_.first_chunk();
      centre_ = centre_of(k, team_, reduction_, x, first, team_.load(x, first, Use::again));
    }
    const Moments moments = {zeros(k, 2, "second_moments"), zeros(k, 2, "first_moments")};
    team_.for_each_chunk([&](const Chunk& chunk) {
      xs_ = team_.load(x, chunk, Use::again);
      dys_ = team_.load(dy, chunk, Use::again);
      // LayerNorm's peeled rows leave no registers for the next row's addresses.
      if (is_resident() && !(is_centred() && team_.variant().is_peeled)) {
        team_.prefetch_next_row(x_, chunk);
        team_.prefetch_next_row(dy_, chunk);
      }
      if (is_centred() && is_resident()) {
        centre_ = centre_of(k, team_, reduction_, x, chunk, xs_);
      }
      for (const Access& access : chunk) {
        add_moments(access, moments);
      }
    });
    reduction_.sum(moments.second);
    if (is_centred()) {
      reduction_.sum(moments.first);
    }
    return moments;
  }

  Regs x_of(const Access& access) const {
    return is_centred() ? deviations(k, xs_, access, centre_) : widen(k, xs_[access.index]);
  }

  void add_moments(const Access& access, const Moments& moments) const {
    const Regs weights = widen(k, team_.load_constants(weight_, access, 0.0));
    const Regs x = x_of(access);
    const Regs dy = widen(k, dys_[access.index]);
    for (int i = 0; i < x.size(); ++i) {
      const Reg g = k.let(dy[i] * weights[i]);
      k << ptx::fma.rn.f32(moments.second[0], x[i], x[i], moments.second[0]);
      k << ptx::fma.rn.f32(moments.second[1], g, x[i], moments.second[1]);
      if (is_centred()) {
        k.set(moments.first[0], moments.first[0] + x[i]);
        k.set(moments.first[1], moments.first[1] + g);
      }
    }
  }

  Factors factors_from(const Moments& moments) const {
    const Reg squares = moments.second[0];
    const Reg products = moments.second[1];
    Factors factors;
    if (is_centred()) {
      factors.miss = correct_for_miss(k, moments.first[0], squares, inverse_width_);
      factors.mean_of_g = k.let(moments.first[1] * inverse_width_, "mean_of_g");
      k.set(products, products - factors.miss * moments.first[1]);
    }
    const Reg scale = inverse_root_mean(k, squares, inverse_width_, epsilon_);
    // With an epsilon of 0, a team that has no row would add 0 * inf to dweight.
    factors.scale = k.let(select(team_.has_row(), scale, 0.0));
    factors.of_x = k.let(-products * inverse_width_ * factors.scale * factors.scale, "of_x");
    return factors;
  }

  // Gives dx, and adds to the partial sums.
  Regs gradients(const Access& access, Regs weights, const Factors& factors) const {
    const Regs x = x_of(access);
    const Regs dy = widen(k, dys_[access.index]);
    const Regs dx = k.regs(f32, x.size());
    for (int i = 0; i < x.size(); ++i) {
      const Reg g = k.let(dy[i] * weights[i]);
      if (is_centred()) {
        k.set(x[i], x[i] - factors.miss);
        k.set(g, g - factors.mean_of_g);
      }
      k.set(dx[i], math::fma(x[i], factors.of_x, g) * factors.scale);
      k.set(x[i], x[i] * factors.scale);
    }
    for (const PartialSum& sum : partial_sums_) {
      sum.add(access, dy, x);
    }
    return dx;
  }

  ptx::Builder& k;
  Norm norm_;
  Team team_;
  TeamReduction reduction_;
  Matrix x_;
  Vector weight_;
  Matrix dy_;
  Matrix dx_;
  Reg epsilon_;
  Reg inverse_width_;
  std::vector<PartialSum> partial_sums_;
  Reg centre_;
  Fragment xs_;
  Fragment dys_;
};

// The sum of every `step`th row of a column, with several loads in flight.
Reg sum_of_rows(ptx::Builder& k, Reg column, Reg row_bytes, const Expr& first, Reg rows, int step) {
  constexpr int loads = 8;
  const Reg sum = k.let(0.0, "sum");
  k.for_(first, as_size(rows), loads * step, [&](Reg start) {
    k.pragma("nounroll");
    const Regs values = zeros(k, loads, "values");
    for (int i = 0; i < loads; ++i) {
      const Reg row = k.let(start + i * step);
      const Reg address = k.let(column + cast(u64, row) * row_bytes);
      k.when(row < rows) << ptx::ld.global.f32(values[i], mem(address));
    }
    for (const Reg value : values) {
      k.set(sum, sum + value);
    }
  });
  return sum;
}

}  // namespace

std::vector<ColumnSum> column_sums(Norm norm, const Variant& variant) {
  std::vector<ColumnSum> sums;
  if (variant.weight.is_present) {
    sums.push_back({"dweight", "workspace", variant.type_of(variant.weight), true});
  }
  if (norm == Norm::layer && variant.bias.is_present) {
    sums.push_back({"dbias", "bias_workspace", variant.type_of(variant.bias), false});
  }
  return sums;
}

void build_rms_norm_backward(ptx::Builder& k, const Variant& variant) {
  Backward(k, variant, Norm::rms).build();
}

void build_layer_norm_backward(ptx::Builder& k, const Variant& variant) {
  Backward(k, variant, Norm::layer).build();
}

void build_column_sum(ptx::Builder& k, const Variant& variant, const ColumnSum& of,
                      const Expr& partial_count, int block_columns) {
  const Type dtype = of.dtype;
  const int column_threads = most_block_threads / block_columns;
  const Reg gradient = k.load_tensor({of.gradient, Direction::output, dtype, {symbol("width")}});
  const Reg workspace = load_workspace(k, of, Direction::input);
  const Reg partials = k.load_param(u32, "partials", partial_count);
  const Reg width = k.load_param(u32, "width", symbol("width"));
  const Reg column = k.let(ptx::ctaid.x * block_columns + ptx::tid.x % block_columns, "column");
  k << ptx::mad.wide.u32(workspace, column, size_of(f32), workspace);
  k << ptx::mad.wide.u32(gradient, column, size_of(dtype), gradient);
  k.set(partials, select(column < width, partials, 0));
  wait_for_earlier_kernels(k, variant);

  const Reg sum = sum_of_rows(k, workspace, k.let(cast(u64, width) * size_of(f32)),
                              ptx::tid.x / block_columns, partials, column_threads);
  const Variable sums = k.shared(most_block_threads * size_of(f32), size_of(f32), "sums");
  const Reg slot = k.let(ptx::tid.x * size_of(f32) + sums);
  k << ptx::st.shared.f32(mem(slot), sum);
  k << ptx::bar.sync(0);
  k.if_(ptx::tid.x < block_columns && column < width, [&] {
    for (int i = 1; i < column_threads; ++i) {
      const Reg other = k.reg(f32);
      k << ptx::ld.shared.f32(other, mem(slot, i * block_columns * size_of(f32)));
      k.set(sum, sum + other);
    }
    const Reg word = narrow(k, Regs(sum, 1), dtype).words[0];
    k << ptx::st.global[word.type](mem(gradient), word);
  });
}

}  // namespace warpsmith::kernels::rows
