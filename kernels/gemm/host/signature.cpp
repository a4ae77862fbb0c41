// What a GEMM's caller must pass.
#include <algorithm>

#include <fmt/core.h>

#include "common/common.hpp"
#include "gemm/variant.hpp"

namespace warpsmith::kernels::gemms {
namespace {

using Kind = EpilogueInput::Kind;

struct Dimension {
  std::string name;
  Expr size;
  bool is_contiguous = false;
};

Dimension named(const std::string& name, bool is_contiguous = false) {
  return {name, symbol(name), is_contiguous};
}

class SignatureWriter {
 public:
  explicit SignatureWriter(const Variant& variant)
      : variant_(variant), is_empty_(min(min(symbol("M"), symbol("N")), batches()) == 0) {}

  Signature write() {
    add_operand(variant_.config.is_swapped ? variant_.right() : variant_.left());
    add_operand(variant_.config.is_swapped ? variant_.left() : variant_.right());
    add_output();
    if (variant_.batching == Batching::groups) {
      signature_.tensors.push_back({"offsets", Direction::input, s32, {symbol("B")}});
    }
    if (variant_.scales) {
      add_block_scales();
    }
    Expr columns = symbol("N");
    for (const EpilogueStep& step : variant_.epilogue) {
      columns = step.is_gate ? variant_.c_columns() : columns;
      for (const EpilogueInput& input : step.inputs) {
        add_input(input, columns);
      }
    }
    add_size_rules();
    signature_.cluster = {static_cast<std::uint32_t>(variant_.cluster_blocks())};
    return std::move(signature_);
  }

 private:
  Expr batches() const { return variant_.batching == Batching::none ? Expr(1) : symbol("B"); }

  // An empty problem launches nothing, so its strides may be anything.
  void require(const Expr& condition, std::string reason) {
    signature_.requirements.push_back({condition, std::move(reason), is_empty_});
  }

  void add_tensor(TensorSpec tensor, std::vector<Dimension> dimensions, bool has_batch) {
    if (has_batch) {
      dimensions.insert(dimensions.begin(), named("B"));
    }
    const int multiple = tensor.alignment / size_of(tensor.dtype);
    for (const Dimension& dimension : dimensions) {
      const Expr stride =
          dimension.is_contiguous ? Expr(1) : stride_of(tensor.name, dimension.name);
      tensor.shape.push_back(dimension.size);
      tensor.strides.push_back(stride);
      if (!dimension.is_contiguous && multiple > 1) {
        require(dimension.size <= 1 || stride % multiple == 0,
                fmt::format("this variant moves {} bytes at a time", tensor.alignment));
      }
    }
    signature_.tensors.push_back(std::move(tensor));
  }

  void add_operand(const Operand& operand) {
    const bool is_in_units = variant_.load != Load::elements;
    add_tensor(
        {operand.name, Direction::input, variant_.dtype, {}, {}, is_in_units ? unit_bytes : 0},
        {named(operand.lines, is_in_units && operand.major == Major::mn),
         named("K", is_in_units && operand.major == Major::k)},
        operand.has_batch);
  }

  void add_output() {
    const int element = size_of(variant_.out_dtype);
    const bool has_runs = variant_.store != Store::elements;
    const int run = variant_.store == Store::tma ? unit_bytes / element : 2;
    const Expr m = symbol("M");
    const Expr n = variant_.c_columns();
    const bool has_batch = variant_.batching == Batching::batches;
    // Groups need not cover all rows, so c is `inout`: a caller must not assume that it is fully
    // written.
    const Direction direction =
        variant_.batching == Batching::groups ? Direction::inout : Direction::output;
    add_tensor({"c", direction, variant_.out_dtype, {}, {}, has_runs ? run * element : 0},
               {named("M"), {"N", n, has_runs}}, has_batch);
    const Expr row = stride_of("c", "M");
    const Expr column = has_runs ? Expr(1) : stride_of("c", "N");
    const Expr are_positive = (m <= 1 || row > 0) && (n <= 1 || column > 0);
    require(are_positive && (min(m, n) <= 1 || row > (n - 1) * column || column > (m - 1) * row),
            "the elements of c must not overlap");
    if (has_batch) {
      require(batches() <= 1 || stride_of("c", "B") != 0, "the batches of c must not overlap");
    }
    if (has_runs) {
      require(n % run == 0, fmt::format("this variant stores {} elements at a time", run));
    }
  }

  void add_block_scales() {
    const bool has_batch = variant_.batching == Batching::batches;
    const Expr n = symbol("N");
    const Dimension slices = {"K", ceil_div(symbol("K"), scale_block)};
    add_tensor({"a_scales", Direction::input, f32}, {named("M"), slices}, has_batch);
    add_tensor({"b_scales", Direction::input, f32}, {{"N", ceil_div(n, scale_block)}, slices},
               has_batch);
    if (variant_.is_gated()) {
      const int grain = variant_.scales->grain_of_b;
      require(
          n / 2 % grain == 0,
          fmt::format("this variant reads one of b's scales for {} columns of each half", grain));
    }
  }

  void add_input(const EpilogueInput& input, const Expr& columns) {
    if (input.kind == Kind::scalar) {
      return;  // It joins the signature where the kernel loads it.
    }
    const TensorSpec tensor = {input.name, Direction::input, input.dtype};
    const bool has_batch = variant_.batching == Batching::batches;
    if (input.kind == Kind::per_tensor) {
      add_tensor(tensor, {{"", 1, true}}, false);
    } else if (input.kind == Kind::per_row) {
      add_tensor(tensor, {named("M")}, has_batch);
    } else if (input.kind == Kind::per_column) {
      add_tensor(tensor, {{"N", columns, true}}, variant_.batching != Batching::none);
    } else {
      add_tensor(tensor, {named("M"), {"N", columns, true}}, has_batch);
      std::ranges::find(signature_.tensors, "c", &TensorSpec::name)->may_be.push_back(input.name);
    }
  }

  void add_size_rules() {
    const Expr k = symbol("K");
    require(max(max(symbol("M"), symbol("N")), k) <= max_size, "the kernel counts in 31 bits");
    if (variant_.load == Load::tma) {
      require(ceil_div(k, variant_.slice_k()) >= variant_.config.splits,
              "this variant was planned for a greater K");
    }
    if (variant_.is_gated()) {
      const bool starts_a_unit = variant_.b_major == Major::mn && variant_.load != Load::elements;
      require(symbol("N") % (starts_a_unit ? 2 * unit_bytes / size_of(variant_.dtype) : 2) == 0,
              "a gate needs two equal halves, each aligned like b");
    }
  }

  const Variant& variant_;
  Expr is_empty_;
  Signature signature_;
};

}  // namespace

Signature signature_of(const Variant& variant) {
  return SignatureWriter(variant).write();
}

}  // namespace warpsmith::kernels::gemms
