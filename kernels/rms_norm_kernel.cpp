// One block normalizes one row. The kernel is bound by memory, so each thread issues all its loads
// before it uses any, and neighbouring threads touch neighbouring bytes.
#include "rms_norm_kernel.hpp"

#include <vector>

#include "warpsmith/ptx/reduce.hpp"

namespace warpsmith::kernels {
namespace {

using ptx::Mod;

class RmsNorm {
 public:
  RmsNorm(ptx::Builder& k, const RmsNormVariant& variant)
      : k(k),
        variant_(variant),
        word_(variant.access_bytes == 2 ? b16 : b32),
        words_(variant.access_bytes / size_of(word_)),
        x_(k.load_param(u64, "x")),
        weight_(k.load_param(u64, "weight")),
        y_(k.load_param(u64, "y")),
        x_stride_(k.load_param(s64, "x_stride")),
        y_stride_(k.load_param(s64, "y_stride")),
        width_(k.load_param(u32, "width")),
        epsilon_(k.load_param(f32, "epsilon")),
        first_(k.let(ptx::tid.x * variant.access_elements(), "first")),
        sum_(k.let(0.0, "sum")) {}

  void build() const {
    k.reqntid({static_cast<std::uint32_t>(variant_.threads)});
    const Reg row = k.let(cast(s64, ptx::ctaid.x), "row");
    k.set(x_, x_ + cast(u64, row * x_stride_));
    k.set(y_, y_ + cast(u64, row * y_stride_));
    if (k.target().sm() >= 90) {
      k << ptx::griddepcontrol.wait();
      k << ptx::griddepcontrol.launch_dependents();
    }
    if (variant_.is_resident) {
      normalize_in_registers();
    } else {
      normalize_in_two_passes();
    }
    k << ptx::ret();
  }

 private:
  // One of a thread's accesses to a chunk.
  struct Access {
    Reg is_in_row;
    int offset;
    Regs data;
  };
  using Chunk = std::vector<Access>;

  // `.cs` marks data that will not be needed again.
  void normalize_in_registers() const {
    const Chunk chunk = load_chunk(first_, Mod::cs);
    const Reg inverse_width = inverse_of_width();
    add_squares(chunk);
    store_chunk(chunk, first_, reduce_to_scale(inverse_width));
  }

  // The first pass leaves the row in L2 for the second.
  void normalize_in_two_passes() const {
    const int step = variant_.chunk_elements();
    k.for_(first_, width_, step, [&](Reg start) { add_squares(load_chunk(start, Mod::none)); });
    const Reg scale = reduce_to_scale(inverse_of_width());
    k.for_(first_, width_, step,
           [&](Reg start) { store_chunk(load_chunk(start, Mod::cs), start, scale); });
  }

  // What lies past the end of the row reads as zero, and adds nothing to the sum.
  Chunk load_chunk(Reg start, Mod cache) const {
    const Reg address = element_address(x_, start);
    Chunk chunk;
    for (int i = 0; i < variant_.accesses; ++i) {
      const int elements = i * variant_.threads * variant_.access_elements();
      const Access access = {k.let(start + elements < width_), elements * size_of(variant_.dtype),
                             k.regs(word_, words_)};
      for (const Reg word : access.data) {
        k.set(word, 0);
      }
      k.when(access.is_in_row) << ptx::ld.global[cache][vector()][word_](
          access.data, mem(address, access.offset));
      chunk.push_back(access);
    }
    return chunk;
  }

  void add_squares(const Chunk& chunk) const {
    for (const Access& access : chunk) {
      for (const Reg word : access.data) {
        for (const Reg value : widen(word)) {
          k << ptx::fma.rn.f32(sum_, value, value, sum_);
        }
      }
    }
  }

  Reg inverse_of_width() const {
    const Reg inverse = k.let(cast(f32, width_), "inverse_width");
    k << ptx::rcp.approx.ftz.f32(inverse, inverse);
    return inverse;
  }

  Reg reduce_to_scale(Reg inverse_width) const {
    ptx::block_reduce(k, sum_, ptx::Reduction::sum, variant_.threads);
    const Reg scale = k.reg(f32, "scale");
    k << ptx::fma.rn.f32(scale, sum_, inverse_width, epsilon_);
    k << ptx::rsqrt.approx.f32(scale, scale);
    return scale;
  }

  void store_chunk(const Chunk& chunk, Reg start, Reg scale) const {
    const Reg from = element_address(weight_, start);
    const Reg to = element_address(y_, start);
    for (const Access& access : chunk) {
      const Regs weights = k.regs(word_, words_);
      k.when(access.is_in_row) << ptx::ld.global.nc[vector()][word_](weights,
                                                                     mem(from, access.offset));
      for (int i = 0; i < words_; ++i) {
        scale_word(access.data[i], weights[i], scale);
      }
      k.when(access.is_in_row) << ptx::st.global.cs[vector()][word_](mem(to, access.offset),
                                                                     access.data);
    }
  }

  void scale_word(Reg word, Reg weight_word, Reg scale) const {
    const Regs values = widen(word);
    const Regs weights = widen(weight_word);
    for (int i = 0; i < values.size(); ++i) {
      k.set(values[i], values[i] * scale * weights[i]);
    }
    if (values.size() == 2) {
      k << ptx::cvt.rn[variant_.dtype == f16 ? f16x2 : bf16x2][f32](word, values[1], values[0]);
    } else {
      k.set(word, cast(word_, cast(variant_.dtype, values[0])));
    }
  }

  // The one or two elements of a word, as f32.
  Regs widen(Reg word) const {
    const Regs values = k.regs(f32, size_of(word_) / size_of(variant_.dtype));
    if (values.size() == 1) {
      k.set(values[0], cast(f32, cast(variant_.dtype, word)));
    } else if (variant_.dtype == bf16) {
      // A bf16 is the high half of an f32.
      k << ptx::shl.b32(values[0], word, 16);
      k << ptx::and_.b32(values[1], word, 0xFFFF0000);
    } else {
      const Regs halves = k.regs(f16, 2);
      k << ptx::mov.b32(halves, word);
      k << ptx::cvt.f32.f16(values[0], halves[0]);
      k << ptx::cvt.f32.f16(values[1], halves[1]);
    }
    return values;
  }

  Reg element_address(Reg base, Reg index) const {
    const Reg address = k.reg(u64);
    k << ptx::mad.wide.u32(address, index, size_of(variant_.dtype), base);
    return address;
  }

  Mod vector() const {
    if (words_ == 1) {
      return Mod::none;
    }
    return words_ == 2 ? Mod::v2 : Mod::v4;
  }

  ptx::Builder& k;
  RmsNormVariant variant_;
  Type word_;  // An access is `words_` registers of this type.
  int words_;
  Reg x_;
  Reg weight_;
  Reg y_;
  Reg x_stride_;
  Reg y_stride_;
  Reg width_;
  Reg epsilon_;
  Reg first_;  // This thread's first element.
  Reg sum_;
};

}  // namespace

void build_rms_norm(ptx::Builder& k, const RmsNormVariant& variant) {
  RmsNorm(k, variant).build();
}

}  // namespace warpsmith::kernels
