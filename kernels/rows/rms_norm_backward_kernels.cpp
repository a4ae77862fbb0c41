// With scale = 1 / sqrt(mean(x^2) + epsilon) and g = dy * weight:
//
//   dx = (g - x * mean(g * x) * scale^2) * scale
//   dweight = the sum over rows of dy * x * scale
//
// A team processes many rows, and accumulates their contribution to dweight in registers. If the
// rows are not resident, it accumulates in its row of the workspace instead.
#include "rows/rms_norm_backward_kernels.hpp"

#include "common/common.hpp"
#include "rows/constants.hpp"
#include "rows/reduction.hpp"
#include "rows/team.hpp"

namespace warpsmith::kernels::rows {
namespace {

Reg load_workspace(ptx::Builder& k, Direction direction) {
  TensorSpec workspace = {"workspace", direction,    u8, {symbol("workspace_bytes")},
                          {},          widest_access};
  workspace.is_partly_written = direction == Direction::output;
  return k.load_tensor(workspace);
}

class Backward {
 public:
  Backward(ptx::Builder& k, const Variant& variant)
      : k(k),
        variant_(variant),
        team_(k, variant),
        x_(team_.input("x")),
        weight_(team_.vector("weight")),
        dy_(team_.input("dy")),
        dx_(team_.output("dx")),
        epsilon_(k.load_param(f32, "epsilon")),
        partial_(team_.row_at(load_workspace(k, Direction::output), f32)),
        reduction_(k, variant),
        inverse_width_(reciprocal(k, cast(f32, team_.width()))) {}

  void build() {
    const Expr index = variant_.block_rows() > 1
                           ? ptx::ctaid.x * partials_of_cluster(variant_) + ptx::tid.x / warp_size
                           : ptx::ctaid.x / variant_.cluster_blocks;
    k.set(partial_.address, partial_.address + cast(u64, index) * cast(u64, team_.width()) * 4);
    team_.align_to(team_.row_of(dx_), Stores::other_rows);
    for (const Access& access : team_.first_chunk()) {
      dweight_.push_back(zeros(k, team_.elements_of(access), "dweight"));
    }
    wait_for_earlier_kernels(k, variant_);

    if (is_resident()) {
      team_.for_each_row([&] { take_row(); });
      store_dweight();
    } else {
      store_dweight();
      team_.for_each_row([&] { take_row(); });
    }
  }

 private:
  struct Factors {
    Reg scale;
    Reg of_x;  // -mean(g * x) * scale^2
  };

  bool is_resident() const { return variant_.coverage == Coverage::resident; }

  void take_row() {
    const Row x = team_.row_of(x_);
    const Row dy = team_.row_of(dy_);
    const Row dx = team_.row_of(dx_);
    const Regs sums = zeros(k, 2, "sums");
    team_.for_each_chunk([&](const Chunk& chunk) {
      xs_ = team_.load(x, chunk, Use::again);
      dys_ = team_.load(dy, chunk, Use::again);
      if (is_resident()) {
        team_.prefetch_next_row(x_, chunk);
        team_.prefetch_next_row(dy_, chunk);
      }
      for (const Access& access : chunk) {
        add_products(access, sums[0], sums[1]);
      }
    });
    reduction_.sum(sums);
    const Factors factors = factors_from(sums[0], sums[1]);

    team_.for_each_chunk([&](const Chunk& chunk) {
      team_.reload(xs_, x, chunk, Use::last);
      team_.reload(dys_, dy, chunk, Use::last);
      const Fragment partials =
          is_resident() ? Fragment() : team_.load(partial_, chunk, Use::again);
      Constants weights(k, team_, weight_, chunk, 4, 0.0);
      for (const Access& access : chunk) {
        const Regs dweight =
            is_resident() ? dweight_[access.index] : widen(k, partials[access.index]);
        team_.store(dx, access, gradients(access, weights.take(access), factors, dweight));
        if (!is_resident()) {
          team_.store(partial_, access, dweight, Use::again);
        }
      }
    });
  }

  void add_products(const Access& access, Reg squares, Reg products) const {
    const Regs weights = widen(k, team_.load_constants(weight_, access, 0.0));
    const Regs x = widen(k, xs_[access.index]);
    const Regs dy = widen(k, dys_[access.index]);
    for (int i = 0; i < x.size(); ++i) {
      k << ptx::fma.rn.f32(squares, x[i], x[i], squares);
      k << ptx::fma.rn.f32(products, k.let(dy[i] * weights[i]), x[i], products);
    }
  }

  Factors factors_from(Reg squares, Reg products) const {
    const Reg scale = inverse_root_mean(k, squares, inverse_width_, epsilon_);
    // With an epsilon of 0, a team that has no row would add 0 * inf to dweight.
    k.set(scale, select(team_.has_row(), scale, 0.0));
    return {scale, k.let(-products * inverse_width_ * scale * scale, "of_x")};
  }

  // Gives dx, and adds to `dweight`.
  Regs gradients(const Access& access, Regs weights, const Factors& factors, Regs dweight) const {
    const Regs x = widen(k, xs_[access.index]);
    const Regs dy = widen(k, dys_[access.index]);
    const Regs dx = k.regs(f32, x.size());
    for (int i = 0; i < x.size(); ++i) {
      k << ptx::fma.rn.f32(dx[i], x[i], factors.of_x, k.let(dy[i] * weights[i]));
      k.set(dx[i], dx[i] * factors.scale);
      k << ptx::fma.rn.f32(dweight[i], dy[i], k.let(x[i] * factors.scale), dweight[i]);
    }
    return dx;
  }

  // Teams that share a warp add up their sums, and the first team stores the result.
  void store_dweight() const {
    for (const Regs values : dweight_) {
      for (const Reg value : values) {
        reduce_lanes(k, value, std::plus(), warp_size, variant_.row_threads);
      }
    }
    const Reg is_first_team = k.let(ptx::tid.x % warp_size < variant_.row_threads, "is_first_team");
    const auto store_chunk = [&](const Chunk& chunk) {
      for (const Access& access : chunk) {
        team_.store(partial_, access, dweight_[access.index], Use::again);
      }
    };
    team_.for_each_chunk(store_chunk, is_first_team);
  }

  ptx::Builder& k;
  Variant variant_;
  Team team_;
  Matrix x_;
  Row weight_;
  Matrix dy_;
  Matrix dx_;
  Reg epsilon_;
  Row partial_;
  TeamReduction reduction_;
  Reg inverse_width_;
  std::vector<Regs> dweight_;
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

void build_rms_norm_backward(ptx::Builder& k, const Variant& variant) {
  // The grid size assumes this many blocks per multiprocessor.
  k.minnctapersm(variant.blocks_at_128_registers());
  Backward(k, variant).build();
}

void build_rms_norm_dweight(ptx::Builder& k, const Variant& variant, const Expr& partial_count,
                            int block_columns) {
  const Type dtype = variant.dtype;
  const int column_threads = most_block_threads / block_columns;
  const Reg dweight = k.load_tensor({"dweight", Direction::output, dtype, {symbol("width")}});
  const Reg workspace = load_workspace(k, Direction::input);
  const Reg partials = k.load_param(u32, "partials", partial_count);
  const Reg width = k.load_param(u32, "width", symbol("width"));
  const Reg column = k.let(ptx::ctaid.x * block_columns + ptx::tid.x % block_columns, "column");
  k << ptx::mad.wide.u32(workspace, column, size_of(f32), workspace);
  k << ptx::mad.wide.u32(dweight, column, size_of(dtype), dweight);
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
    k << ptx::st.global[word.type](mem(dweight), word);
  });
}

}  // namespace warpsmith::kernels::rows
