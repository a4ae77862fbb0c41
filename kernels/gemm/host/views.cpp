#include "gemm/host/views.hpp"

#include <algorithm>
#include <array>
#include <optional>

#include <fmt/core.h>

#include "common/common.hpp"

namespace warpsmith::kernels::gemms {
namespace {

using Sizes = std::span<const std::int64_t>;

// What a tensor's leading dimensions count.
enum class Counts : std::uint8_t { rows_of_a, matrices_of_b, nothing };

struct Role {
  std::string_view name;
  Counts counts;
  std::size_t own_rank;     // The dimensions that follow the leading ones.
  bool broadcasts = false;  // Whether a leading dimension may be missing, or have size 1.
};

std::vector<Role> with_inputs(std::vector<Role> roles, const Epilogue& epilogue) {
  using enum EpilogueInput::Kind;
  for (const EpilogueStep& step : epilogue) {
    for (const EpilogueInput& input : step.inputs) {
      if (input.kind == per_tensor) {
        roles.push_back({input.name, Counts::nothing, 1, true});
      } else if (input.kind == per_column) {
        roles.push_back({input.name, Counts::matrices_of_b, 1, true});
      } else if (input.kind != scalar) {
        roles.push_back({input.name, Counts::rows_of_a, input.kind == matrix ? 1U : 0U, true});
      }
    }
  }
  return roles;
}

// Adjacent leading dimensions, whose rows are evenly spaced in every tensor.
struct Axis {
  std::int64_t size = 1;
  std::optional<std::size_t> innermost = {};
};

// Gives `tensor` these leading dimensions in place of its own.
void replace_leading(Tensor& tensor, std::size_t own_rank, Sizes sizes, Sizes strides) {
  std::array<std::int64_t, Extents::max_rank + 1> shape = {};
  std::array<std::int64_t, Extents::max_rank + 1> steps = {};
  std::ranges::copy(sizes, shape.begin());
  std::ranges::copy(strides, steps.begin());
  std::size_t rank = sizes.size();
  for (std::size_t d = tensor.shape.size() - own_rank; d < tensor.shape.size(); ++d, ++rank) {
    shape.at(rank) = tensor.shape[d];
    steps.at(rank) = tensor.stride(d);
  }
  tensor.shape = Extents(std::span(shape).first(rank));
  tensor.strides = Extents(std::span(steps).first(rank));
}

class Views {
 public:
  // The first two tensors are a and b. The signature reports a wrong number of tensors.
  Views(std::string_view kernel, std::span<const Tensor> tensors, std::vector<Role> roles)
      : kernel_(kernel), views_(tensors.begin(), tensors.end()), roles_(std::move(roles)) {
    roles_.resize(std::min(roles_.size(), views_.size()));
    for (std::size_t i = 0; i < roles_.size(); ++i) {
      check_rank(views_[i], roles_[i]);
    }
    rows_ = Sizes(tensors[0].shape.begin(), tensors[0].shape.end() - 1);
    matrices_ = Sizes(tensors[1].shape.begin(), tensors[1].shape.end() - 2);
    count_rows();
  }

  // Gives each tensor all of its leading dimensions, with a stride of 0 where it is shared.
  void broadcast() {
    for (std::size_t i = 0; i < roles_.size(); ++i) {
      const Role& role = roles_[i];
      if (role.counts == Counts::rows_of_a && is_flat(views_[i], role)) {
        unflatten(views_[i]);
      } else {
        broadcast(views_[i], role);
      }
    }
  }

  // Folds the rows into M, or if they are not evenly spaced, into a batch that shares b.
  void fold() {
    const std::vector<Axis> axes = find_axes();
    for (std::size_t i = 0; i < roles_.size(); ++i) {
      Tensor& view = views_[i];
      std::array<std::int64_t, 2> sizes = {};
      std::array<std::int64_t, 2> strides = {};
      const bool has_rows = roles_[i].counts == Counts::rows_of_a;
      for (std::size_t d = 0; d < axes.size(); ++d) {
        sizes.at(d) = axes[d].size;
        strides.at(d) = has_rows && axes[d].innermost ? view.stride(*axes[d].innermost) : 0;
      }
      if (roles_[i].counts != Counts::nothing) {
        const std::size_t rank = has_rows ? axes.size() : axes.size() - 1;
        replace_leading(view, roles_[i].own_rank, Sizes(sizes).first(rank),
                        Sizes(strides).first(rank));
      }
    }
  }

  std::vector<Tensor> take() { return std::move(views_); }

 private:
  void check_rank(const Tensor& tensor, const Role& role) const {
    const std::size_t rank = tensor.shape.size();
    if (rank < role.own_rank) {
      refuse(kernel_, fmt::format("'{}' must have rank {} or more, but has rank {}", role.name,
                                  role.own_rank, rank));
    }
    if (tensor.strides.size() != 0 && tensor.strides.size() != rank) {
      refuse(kernel_, fmt::format("'{}' has rank {}, but {} strides", role.name, rank,
                                  tensor.strides.size()));
    }
  }

  void count_rows() {
    for (const std::int64_t size : rows_) {
      if (size < 0 || __builtin_mul_overflow(row_count_, size, &row_count_)) {
        refuse(kernel_, "'a' cannot have the shape " + to_string(views_[0].shape));
      }
    }
  }

  // A value for each row may also come as one vector, whatever the rank of a.
  bool is_flat(const Tensor& tensor, const Role& role) const {
    return role.own_rank == 0 && tensor.shape.size() == 1 && tensor.shape[0] == row_count_;
  }

  void unflatten(Tensor& tensor) const {
    const Tensor packed = {.shape = Extents(rows_)};
    std::array<std::int64_t, Extents::max_rank> strides = {};
    for (std::size_t d = 0; d < rows_.size(); ++d) {
      strides.at(d) = packed.stride(d) * tensor.stride(0);
    }
    replace_leading(tensor, 0, rows_, Sizes(strides).first(rows_.size()));
  }

  // As in NumPy, dimensions are matched from the last.
  void broadcast(Tensor& tensor, const Role& role) const {
    const Sizes wanted = leading_of(role);
    const std::size_t given = tensor.shape.size() - role.own_rank;
    std::array<std::int64_t, Extents::max_rank> strides = {};
    bool fits = role.broadcasts || given == wanted.size();
    for (std::size_t d = 0; d < given; ++d) {
      const std::size_t after = given - d;
      if (after <= wanted.size() && tensor.shape[d] == wanted[wanted.size() - after]) {
        strides.at(wanted.size() - after) = tensor.stride(d);
      } else {
        fits = fits && role.broadcasts && tensor.shape[d] == 1;
      }
    }
    if (!fits) {
      refuse_leading(tensor, role);
    }
    replace_leading(tensor, role.own_rank, wanted, Sizes(strides).first(wanted.size()));
  }

  Sizes leading_of(const Role& role) const {
    if (role.counts == Counts::nothing) {
      return {};
    }
    return role.counts == Counts::rows_of_a ? rows_ : matrices_;
  }

  [[noreturn]] void refuse_leading(const Tensor& tensor, const Role& role) const {
    const Sizes wanted = leading_of(role);
    const std::string shape = to_string(tensor.shape);
    if (wanted.empty()) {
      refuse(kernel_, fmt::format("'{}' must have rank {}, but has the shape {}", role.name,
                                  role.own_rank, shape));
    }
    refuse(kernel_,
           fmt::format("'{}' must have rank {} and the leading dimensions {} of '{}'{}, "
                       "but has the shape {}",
                       role.name, wanted.size() + role.own_rank, to_string(Extents(wanted)),
                       role.counts == Counts::rows_of_a ? "a" : "b",
                       role.broadcasts ? ", or broadcast to them" : "", shape));
  }

  // The first tensor in which dimension `d` does not continue the axis.
  std::optional<std::size_t> find_gap(const Axis& axis, std::size_t d) const {
    for (std::size_t i = 0; i < roles_.size(); ++i) {
      const Tensor& view = views_[i];
      std::int64_t even = 0;
      if (roles_[i].counts == Counts::rows_of_a && axis.innermost && stride_matters(view, d) &&
          (__builtin_mul_overflow(axis.size, view.stride(*axis.innermost), &even) ||
           view.stride(d) != even)) {
        return i;
      }
    }
    return std::nullopt;
  }

  // Returns M, or the batch and M.
  std::vector<Axis> find_axes() const {
    if (row_count_ == 0) {
      return {{0}};
    }
    std::vector<Axis> axes(1);
    for (std::size_t d = rows_.size(); d-- > 0;) {
      if (const std::optional<std::size_t> gap = find_gap(axes[0], d)) {
        if (axes.size() == 2) {
          refuse_spacing(*gap, d);
        }
        axes.insert(axes.begin(), Axis());
      }
      if (rows_[d] > 1) {
        axes[0] = {axes[0].size * rows_[d], axes[0].innermost.value_or(d)};
      }
    }
    // A tile lies within one batch, so the longer axis makes the better M. An operand that is
    // contiguous along its rows needs them to stay M.
    if (axes.size() == 2 && axes[0].size > axes[1].size &&
        views_[0].stride(*axes[1].innermost) != 1) {
      std::swap(axes[0], axes[1]);
    }
    return axes;
  }

  [[noreturn]] void refuse_spacing(std::size_t index, std::size_t d) const {
    refuse(kernel_,
           fmt::format("the leading dimensions must fold into at most two with evenly spaced rows, "
                       "but dimension {} of '{}' starts a third (its shape is {} and its strides "
                       "are {}); pass a contiguous copy",
                       d, roles_[index].name, to_string(views_[index].shape),
                       to_string(views_[index].strides)));
  }

  std::string_view kernel_;
  std::vector<Tensor> views_;
  std::vector<Role> roles_;
  Sizes rows_;
  Sizes matrices_;
  std::int64_t row_count_ = 1;
};

constexpr Role role_of_a = {"a", Counts::rows_of_a, 1};
constexpr Role role_of_b = {"b", Counts::matrices_of_b, 2};
constexpr Role role_of_c = {"c", Counts::rows_of_a, 1};

std::vector<Tensor> folded(std::string_view kernel, std::span<const Tensor> tensors,
                           std::vector<Role> roles) {
  Views views(kernel, tensors, std::move(roles));
  const Extents& a = tensors[0].shape;
  const Extents& b = tensors[1].shape;
  if (b.size() > 3 || (b.size() == 3 && a.size() != 3)) {
    refuse(kernel, fmt::format("'b' must be a matrix, or 'a' and 'b' must both have rank 3, but "
                               "their shapes are {} and {}",
                               to_string(a), to_string(b)));
  }
  views.broadcast();
  if (b.size() == 2) {
    views.fold();
  }
  return views.take();
}

}  // namespace

std::vector<Tensor> gemm_views(std::span<const Tensor> tensors, const Epilogue& epilogue) {
  return folded("gemm", tensors, with_inputs({role_of_a, role_of_b, role_of_c}, epilogue));
}

std::vector<Tensor> blockwise_views(std::span<const Tensor> tensors, const Epilogue& epilogue) {
  const Role of_a = {"a_scales", Counts::rows_of_a, 1};
  const Role of_b = {"b_scales", Counts::matrices_of_b, 2};
  return folded("gemm_fp8_blockwise", tensors,
                with_inputs({role_of_a, role_of_b, role_of_c, of_a, of_b}, epilogue));
}

std::vector<Tensor> grouped_views(std::span<const Tensor> tensors, const Epilogue& epilogue) {
  const Role offsets = {"offsets", Counts::nothing, 1};
  Views views("grouped_gemm", tensors,
              with_inputs({role_of_a, role_of_b, role_of_c, offsets}, epilogue));
  views.broadcast();
  return views.take();
}

}  // namespace warpsmith::kernels::gemms
