// rms_norm in AMDGCN, with one workgroup per row. Each row has a buffer resource that ends where
// the row ends, so no access needs a mask.
//
// Peeling aligns the accesses to y. Accesses to the other tensors may then be unaligned, which
// buffer instructions allow under ROCm. LLVM relies on this too.
#include <algorithm>
#include <optional>
#include <vector>

#include "common/gfx_parts.hpp"
#include "rows/operands.hpp"
#include "rows/plan.hpp"

namespace warpsmith::kernels::rows {
namespace {

using namespace amdgcn;
using gfx::wave_size;

class RmsNorm {
 public:
  RmsNorm(Builder& k, const Variant& variant) : k(k), variant_(variant) {
    find_row();
    width_ = k.typed(u32, k.load_argument(u32, "width", symbol("width")))[0];
    row_bytes_ = k.uniform(width_ * size_of(variant.dtype), "row_bytes");
    x_ = row_of("x", Direction::input);
    if (variant.weight.is_present) {
      const Gprs address = k.load_tensor(vector_spec(variant, "weight", weight_type()));
      weight_ = gfx::buffer_at(k, address, k.uniform(width_ * size_of(weight_type())));
    }
    y_ = row_of("y", Direction::output);
    epsilon_ = k.load_argument(f32, "epsilon");
    offsets_ = k.vgprs(variant.accesses, "offsets");
    for (int i = 0; i < variant.accesses; ++i) {
      elements_.push_back(k.vgprs(ceil_div(variant.access_bytes, 4), "x"));
    }
    body_start_ = k.uniform(0, "body_start");
  }

  void build() {
    const Gprs sum = k.vgprs(1, "sum");
    k << v_mov_b32(sum, 0);
    const std::optional<Edge> edge = variant_.is_peeled ? std::optional(peel()) : std::nullopt;
    for_each_chunk([&] {
      load_x();
      for (const Gprs& packed : elements_) {
        add_squares(sum, packed, variant_.access_elements());
      }
    });
    if (edge) {
      add_squares(sum, edge->x, 1);
    }
    sum_over_row(sum);

    const Gprs scale = k.vgprs(1, "scale");
    k << v_cvt_f32_u32(scale, width_);
    k << v_rcp_f32(scale, scale);
    k << v_fma_f32(scale, sum, scale, epsilon_);
    take_inverse_root(scale);
    for_each_chunk([&] { normalize_chunk(scale); });
    if (edge) {
      const Gprs packed = normalized(edge->x, edge->weight, scale, 1);
      gfx::store(k, size_of(variant_.dtype), packed, edge->y, edge->offset);
    }
  }

 private:
  // A thread's element of the head or the tail. For most threads it lies beyond the row.
  struct Edge {
    Gprs offset;
    Gprs x;
    std::optional<Gprs> weight;
    Gprs y;  // The buffer of the whole row.
  };

  // Starts loading the head and tail, then shortens x and y to end where the row's body ends.
  Edge peel() {
    const int bytes = size_of(variant_.dtype);
    const Expr to_aligned = -k.typed(u32, y_[0])[0] % widest_access;
    k.set(body_start_, min(to_aligned + widest_access, row_bytes_));
    const Expr rest = max(cast(s32, row_bytes_ - body_start_) - widest_access, 0);
    const Reg body_bytes = k.uniform(rest & -widest_access, "body_bytes");

    Edge edge = {k.vgprs(1, "edge"), k.vgprs(1, "edge_x"), std::nullopt,
                 gfx::buffer_at(k, y_.slice(0, 2), row_bytes_)};
    k.scope([&] {
      const Gprs in_tail = k.vgprs(1, "in_tail");
      k << v_mul_u32_u24(edge.offset, bytes, k.thread_ids());
      k << v_add_u32(in_tail, body_bytes, edge.offset);
      k << v_cmp_gt_u32(vcc, body_start_, edge.offset);
      k << v_cndmask_b32(edge.offset, in_tail, edge.offset, vcc);
    });
    gfx::load(k, bytes, edge.x, x_, edge.offset);
    edge.weight = load_weights(edge.offset, 1);
    for (const Gprs& buffer : {x_, y_}) {
      k << s_add_u32(buffer[2], body_start_, body_bytes);
    }
    return edge;
  }

  bool is_resident() const { return variant_.coverage == Coverage::resident; }

  Type weight_type() const { return variant_.type_of(variant_.weight); }

  // Splits the workgroup's number into an index along each dimension of rows.
  void find_row() {
    const std::vector<Expr> sizes = row_sizes(variant_);
    Reg row = k.typed(u32, gfx::own_workgroup(k))[0];
    row_.resize(sizes.size());
    for (std::size_t d = sizes.size() - 1; d > 0; --d) {
      const Reg size = k.typed(u32, k.load_argument(u32, to_string(sizes[d]), sizes[d]))[0];
      const Reg outer = k.uniform(row / size);
      row_[d] = k.uniform(row - outer * size);
      row = outer;
    }
    row_[0] = row;
  }

  Gprs row_of(const std::string& matrix, Direction direction) {
    const Type dtype = variant_.dtype;
    const Gprs address =
        k.load_tensor(matrix_spec(k.signature(), variant_, matrix, direction, dtype));
    const std::vector<Expr> strides = row_strides(variant_, matrix);
    for (std::size_t d = 0; d < strides.size(); ++d) {
      const Gprs stride = k.load_argument(s64, to_string(strides[d]), in_bytes(strides[d], dtype));
      gfx::advance(k, address, row_[d], stride);
    }
    return gfx::buffer_at(k, address, row_bytes_);
  }

  // Starts loading the weights of the `count` elements that lie at this offset in x.
  std::optional<Gprs> load_weights(Gprs offset, int count) {
    if (!weight_) {
      return std::nullopt;
    }
    const int element = size_of(weight_type());
    const int bytes = std::min(count * element, widest_access);
    const int words = ceil_div(bytes, 4);
    const Gprs packed = k.vgprs(ceil_div(count * element, 4), "weights");
    if (element == size_of(variant_.dtype)) {
      gfx::load(k, bytes, packed, *weight_, offset);
      return packed;
    }
    k.scope([&] {
      const Gprs scaled = k.vgprs(1, "weight_offset");
      k << (element == size_of(f32) ? v_lshlrev_b32 : v_lshrrev_b32)(scaled, 1, offset);
      for (int word = 0; word < packed.count; word += words) {
        gfx::load(k, bytes, packed.slice(word, words), *weight_, scaled);
        k << v_add_u32(scaled, bytes, scaled);
      }
    });
    return packed;
  }

  void load_x() {
    for (int i = 0; i < variant_.accesses; ++i) {
      gfx::load(k, variant_.access_bytes, elements_[i], x_, offsets_[i]);
    }
  }

  void place_offsets(const Value& start) {
    const int step = variant_.row_threads * variant_.access_bytes;
    k << v_mad_u32_u24(offsets_[0], k.thread_ids(), variant_.access_bytes, start);
    for (int i = 1; i < variant_.accesses; ++i) {
      k << v_add_u32(offsets_[i], i * step, offsets_[0]);
    }
  }

  void for_each_chunk(const Builder::Body& body) {
    if (is_resident()) {
      place_offsets(body_start_);
      k.scope(body);
      return;
    }
    const Reg start = k.uniform(body_start_, "start");
    k.while_(start < row_bytes_, [&] {
      place_offsets(start);
      body();
      k.set(start, start + variant_.chunk_elements() * size_of(variant_.dtype));
    });
  }

  void add_squares(Gprs sum, Gprs packed, int count) {
    k.scope([&] {
      const Gprs values = gfx::widen(k, variant_.dtype, packed, count);
      for (int i = 0; i < count; ++i) {
        k << v_fmac_f32(sum, values[i], values[i]);
      }
    });
  }

  // A scan within each row of 16 lanes, and then across rows, leaves the total in the last lane.
  void sum_over_wave(Gprs sum) {
    for (const int distance : {1, 2, 4, 8}) {
      k << v_add_f32(sum, sum, sum, {.row_shr = distance});
    }
    k << v_add_f32(sum, sum, sum, {.row_bcast = 15, .row_mask = 0xA});
    k << v_add_f32(sum, sum, sum, {.row_bcast = 31, .row_mask = 0xC});
    const Gprs total = k.sgprs(1, "total");
    k << v_readlane_b32(total, sum, wave_size - 1);
    k << v_mov_b32(sum, total);
  }

  void sum_over_row(Gprs sum) {
    sum_over_wave(sum);
    if (variant_.row_threads == wave_size) {
      return;
    }
    const Gprs partials = k.vgprs(4, "partials");
    const std::uint32_t slots = k.lds(4 * size_of(f32));
    k << v_lshrrev_b32(partials[0], 6, k.thread_ids());
    k << v_lshlrev_b32(partials[0], 2, partials[0]);
    k << ds_write_b32(partials[0], sum, {.offset = slots});
    k << s_waitcnt(lgkmcnt(0));
    k << s_barrier();
    k << v_mov_b32(partials[0], slots);
    k << ds_read_b128(partials, partials[0]);
    k << v_add_f32(partials[0], partials[0], partials[1]);
    k << v_add_f32(partials[2], partials[2], partials[3]);
    k << v_add_f32(sum, partials[0], partials[2]);
  }

  // v_rsq_f32 treats a subnormal input as 0, so a small value is first multiplied by 2^64.
  void take_inverse_root(Gprs value) {
    k.scope([&] {
      const Gprs exponent = k.vgprs(1, "exponent");
      k << v_cmp_gt_f32(vcc, 1.0, value);
      k << v_cndmask_b32(exponent, 0, 64, vcc);
      k << v_ldexp_f32(value, value, exponent);
      k << v_rsq_f32(value, value);
      k << v_lshrrev_b32(exponent, 1, exponent);
      k << v_ldexp_f32(value, value, exponent);
    });
  }

  Gprs normalized(Gprs packed, const std::optional<Gprs>& weights, Gprs scale, int count) {
    const Gprs values = gfx::widen(k, variant_.dtype, packed, count);
    for (int i = 0; i < count; ++i) {
      k << v_mul_f32(values[i], values[i], scale);
    }
    if (weights) {
      const Gprs factors = gfx::widen(k, weight_type(), *weights, count);
      for (int i = 0; i < count; ++i) {
        k << v_mul_f32(values[i], values[i], factors[i]);
      }
    }
    return gfx::narrow(k, variant_.dtype, values);
  }

  void normalize_chunk(Gprs scale) {
    if (!is_resident()) {
      load_x();
    }
    std::vector<std::optional<Gprs>> weights(variant_.accesses);
    for (int access = 0; access < variant_.accesses; ++access) {
      weights[access] = load_weights(offsets_[access], variant_.access_elements());
    }
    for (int access = 0; access < variant_.accesses; ++access) {
      k.scope([&] {
        const Gprs packed =
            normalized(elements_[access], weights[access], scale, variant_.access_elements());
        gfx::store(k, variant_.access_bytes, packed, y_, offsets_[access]);
      });
    }
  }

  Builder& k;
  const Variant& variant_;
  std::vector<Reg> row_;
  Reg width_;
  Reg row_bytes_;
  Reg body_start_;  // In bytes.
  Gprs x_;
  std::optional<Gprs> weight_;
  Gprs y_;
  Gprs epsilon_;
  Gprs offsets_;
  std::vector<Gprs> elements_;
};

}  // namespace

void build_gfx_rms_norm(Builder& k, const Variant& variant) {
  RmsNorm(k, variant).build();
}

}  // namespace warpsmith::kernels::rows
