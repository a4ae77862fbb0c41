#include "gemm/epilogue/input_reader.hpp"

#include <algorithm>
#include <utility>
#include <vector>

namespace warpsmith::kernels::gemms {
namespace {

// A warp loads this many columns with one instruction.
constexpr int group_columns = 32;

// The part of a tensor, or of its right half, that a warp's rows cover.
struct Window {
  ptx::Builder* k;
  TensorLayout layout;
  WarpRows rows;
  std::optional<Reg> shift;

  int groups() const { return ceil_div(rows.width, group_columns); }

  // Loads into the low bits of a 32-bit register, because a write to half a register costs a merge.
  Reg load_if(const Expr& condition, Address<Reg> address) const {
    const Reg word = k->reg(b32);
    k->set(word, 0);
    k->when(condition) << ptx::ld.global[layout.dtype == f32 ? b32 : u16](word, address);
    return word;
  }

  // A word holds one f32, or two 16-bit floats. sm_80 has no cvt from bf16.
  Reg to_f32(Reg word, int index = 0) const {
    if (layout.dtype == f16) {
      const Regs pair = k->regs(b16, 2);
      *k << ptx::mov.b32(pair, word);
      return k->let(cast(f32, cast(f16, pair[index])));
    }
    const Expr widened = index == 0 ? word << 16 : word & 0xFFFF0000U;
    return k->let(cast(f32, layout.dtype == bf16 ? widened : word));
  }
};

// Each lane loads its own values: one for the tensor, one for each of its rows, or if the columns
// are not contiguous, one for each element.
class ElementSource {
 public:
  ElementSource(Window window, LaneBounds lane, const FragmentView& view)
      : window_(std::move(window)), lane_(std::move(lane)), view_(view) {
    (*this)({0, 0});
    (*this)({8, 0});
  }

  Reg operator()(Cell offset) {
    const bool has_rows = !window_.layout.row.is_zero();
    const bool has_columns = !window_.layout.column.is_zero();
    const Cell used = {has_rows ? offset.row : 0, has_columns ? offset.column : 0};
    const auto [known, is_new] = values_.try_emplace({used.row, used.column});
    if (is_new) {
      const Expr is_inside = has_columns ? lane_.has(used) : lane_.has_row(used);
      known->second = window_.to_f32(window_.load_if(is_inside, view_.at(used)));
    }
    return known->second;
  }

 private:
  Window window_;
  LaneBounds lane_;
  FragmentView view_;
  std::map<std::pair<int, int>, Reg> values_;
};

// The warp loads a value for each column as one coalesced vector, of any alignment, with a column
// for each lane. A shuffle brings it to the lanes that need it.
class ColumnSource {
 public:
  explicit ColumnSource(const Window& window) : window_(window) {
    ptx::Builder& k = *window.k;
    const LaneBounds lane(k, window.rows.corner, window.rows.columns, ptx::tid.x % 32);
    FragmentView view(k, window.layout, lane, window.shift);
    for (int group = 0; group < window.groups(); ++group) {
      const Cell offset = {0, group * group_columns};
      loaded_.push_back(window.load_if(lane.has_column(offset), view.at(offset)));
    }
    first_holder_ = k.let(first_column_of_lane());
  }

  Reg operator()(Cell offset) {
    ptx::Builder& k = *window_.k;
    const int group = offset.column / group_columns;
    if (!converted_.contains(group)) {
      converted_[group] = window_.to_f32(loaded_.at(group));
    }
    const auto [known, is_new] = values_.try_emplace(offset.column);
    if (is_new) {
      known->second = k.reg(f32);
      const Reg holder = k.let(first_holder_ + offset.column % group_columns);
      k << ptx::shfl.sync.idx.b32(known->second, converted_[group], holder, 31, -1);
    }
    return known->second;
  }

 private:
  Window window_;
  Reg first_holder_;
  std::vector<Reg> loaded_;
  std::map<int, Reg> converted_;
  std::map<int, Reg> values_;
};

// Transposes a 4x4 matrix within each quad: lane q receives register q of all four lanes.
void transpose_in_quads(ptx::Builder& k, Regs words) {
  for (const int bit : {1, 2}) {
    const Reg is_upper = k.let((ptx::tid.x & bit) != 0);
    for (const int low : {0, 3 - bit}) {
      const int high = low + bit;
      const Reg traded = k.let(select(is_upper, words[low], words[high]));
      k << ptx::shfl.sync.bfly.b32(traded, traded, bit, 31, -1);
      k.set(words[low], select(is_upper, traded, words[low]));
      k.set(words[high], select(is_upper, words[high], traded));
    }
  }
}

// Each lane loads vectors along the rows of a matrix: its own two f32 elements, or eight 16-bit
// elements that the four lanes of a row then exchange. The alignment is known only at launch, so
// the kernel tests it and falls back to loading single elements.
class MatrixSource {
 public:
  static int run_of(Type dtype) { return dtype == f32 ? 2 : 8; }

  MatrixSource(const Window& window, LaneBounds lane, const FragmentView& view, int groups_at_once)
      : k(*window.k),
        window_(window),
        is_f32_(window.layout.dtype == f32),
        run_(run_of(window.layout.dtype)),
        groups_at_once_(groups_at_once),
        lane_(std::move(lane)),
        view_(view) {
    load_more();
  }

  Reg operator()(Cell offset) {
    const int span = 4 * run_;
    while (offset.column >= loaded_columns_) {
      load_more();
    }
    Vector& vector = vectors_.at({offset.row, offset.column / span * span});
    if (is_f32_) {
      return window_.to_f32(vector.words[offset.column % 2]);
    }
    if (!std::exchange(vector.is_traded, true)) {
      transpose_in_quads(k, vector.words);
    }
    return window_.to_f32(vector.words[offset.column % span / 8], offset.column % 2);
  }

 private:
  struct Vector {
    Regs words;
    bool is_traded = false;
  };

  using Loads = std::vector<std::pair<Cell, Regs>>;

  Expr is_aligned() const {
    const TensorLayout& layout = window_.layout;
    Expr bits = cast(u32, layout.base) | cast(u32, *layout.row.given);
    bits = layout.batch.given ? bits | cast(u32, *layout.batch.given) : bits;
    return bits % (run_ * size_of(layout.dtype)) == 0 && window_.rows.columns % run_ == 0;
  }

  // The matrix may alias the output, so elements past the warp's columns must not be read: another
  // block may be writing them.
  Expr is_in_fragment(Cell offset) const {
    return ptx::tid.x % 4 * run_ < window_.rows.width - offset.column;
  }

  Expr has(Cell vector, int element) const {
    const Expr is_inside = lane_.has({vector.row, vector.column + element});
    const bool is_whole = vector.column + 4 * run_ <= window_.rows.width;
    return is_whole ? is_inside : is_inside && is_in_fragment(vector);
  }

  void load_more() {
    const int end = std::min(loaded_columns_ + groups_at_once_ * group_columns, window_.rows.width);
    Loads loads;
    for (; loaded_columns_ < end; loaded_columns_ += 4 * run_) {
      for (const int row : {0, 8}) {
        const Regs words = k.regs(b32, is_f32_ ? 2 : 4);
        loads.push_back({{row, loaded_columns_}, words});
        vectors_[{row, loaded_columns_}] = {words};
      }
    }
    k.if_(is_aligned(), [&] { load_vectors(loads); }, [&] { load_elements(loads); });
  }

  void load_vectors(const Loads& loads) {
    for (const auto& [offset, words] : loads) {
      for (const Reg word : words) {
        k.set(word, 0);
      }
      k.when(has(offset, 0)) << ptx::ld.global[is_f32_ ? ptx::Mod::v2 : ptx::Mod::v4][b32](
          words, view_.at(offset));
    }
  }

  void load_elements(const Loads& loads) {
    for (const auto& [offset, words] : loads) {
      const auto element = [this, first = offset](int index) {
        return window_.load_if(has(first, index), view_.at({first.row, first.column + index}));
      };
      for (int i = 0; i < words.size(); ++i) {
        if (is_f32_) {
          k.set(words[i], element(i));
        } else {
          const Reg low = element(2 * i);
          k.set(words[i], low | (element(2 * i + 1) << 16));
        }
      }
    }
  }

  ptx::Builder& k;
  Window window_;
  bool is_f32_;
  int run_;  // The elements in a vector.
  int groups_at_once_;
  LaneBounds lane_;
  FragmentView view_;
  int loaded_columns_ = 0;
  std::map<std::pair<int, int>, Vector> vectors_;
};

bool is_by_columns(const TensorLayout& layout) {
  return layout.row.is_zero() && !layout.column.is_zero();
}

bool is_by_vectors(const TensorLayout& layout) {
  return layout.row.given && layout.column.fixed != 0;
}

}  // namespace

InputReader::InputReader(ptx::Builder& k, const InputTensors& tensors, const WarpRows& rows,
                         int spare_registers)
    : corner_(rows.corner) {
  std::map<std::pair<std::string, bool>, Window> windows;
  for (const auto& [name, tensor] : tensors) {
    WarpRows own = rows;
    if (tensor.factor) {
      // A factor of 0 sets the row count to 0, which disables every load of the matrix.
      own.corner.row_end = k.let(select(*tensor.factor == 0.0, 0, rows.corner.row_end));
    }
    windows.insert({{name, false}, {&k, tensor.layout, own, std::nullopt}});
    if (tensor.has_halves && !tensor.layout.column.is_zero()) {
      windows.insert({{name, true}, {&k, tensor.layout, own, rows.columns}});
    }
  }
  int registers_in_group = 0;
  for (const auto& [key, window] : windows) {
    registers_in_group += is_by_vectors(window.layout) ? 4 * size_of(window.layout.dtype) : 0;
    spare_registers -= is_by_columns(window.layout) ? window.groups() : 0;
  }
  for (const auto& [key, window] : windows) {
    if (is_by_columns(window.layout)) {
      sources_[key] = ColumnSource(window);
      continue;
    }
    const int run = is_by_vectors(window.layout) ? MatrixSource::run_of(window.layout.dtype) : 2;
    const LaneBounds lane(k, window.rows.corner, window.rows.columns, ptx::tid.x % 4 * run);
    const FragmentView view(k, window.layout, lane, window.shift);
    if (is_by_vectors(window.layout)) {
      sources_[key] =
          MatrixSource(window, lane, view, std::max(spare_registers / registers_in_group, 1));
    } else {
      sources_[key] = ElementSource(window, lane, view);
    }
  }
}

Reg InputReader::read(const std::string& name, Cell offset, bool is_up) {
  return sources_.at({name, is_up && sources_.contains({name, true})})(offset);
}

}  // namespace warpsmith::kernels::gemms
