#include "tile/user_gemm.hpp"

namespace warpsmith::test {

using namespace tile;

EitherSchedule::EitherSchedule(Builder& k, const View& c, Shape shape, int slice_depth,
                               Shape cluster, std::optional<int> stream_k_blocks)
    : k(k), slice_depth_(slice_depth), slices_(k.value(u32, ceil_div(symbol("K"), slice_depth))) {
  if (stream_k_blocks) {
    stream_k_.emplace(k, c, shape, ceil_div(symbol("K"), slice_depth),
                      StreamKOptions{stream_k_blocks, cluster});
  } else {
    tiles_.emplace(k, c, shape, ScheduleOptions{.cluster = cluster, .stripe_rows = 256});
  }
}

void EitherSchedule::for_each_segment(const std::function<void(const Segment&)>& body) const {
  if (stream_k_) {
    stream_k_->for_each_segment(body);
    return;
  }
  tiles_.value().for_each_tile(
      [&](const ScheduledTile& tile) { body({tile.corner, k.let(0), k.let(slices_)}); });
}

void EitherSchedule::finish(const Segment& segment, const Tile& sums,
                            const Builder::Body& store) const {
  if (stream_k_) {
    stream_k_->finish(segment, sums, store);
  } else {
    store();
  }
}

void EitherSchedule::load_all(const Pipeline& ring) const {
  ring.produce([&](const Pipeline::Producer& producer) {
    for_each_segment([&](const Segment& segment) {
      const Corner corner = segment.corner();
      k.for_(0, segment.slices, 1, [&](Reg slice) {
        const Expr along = (segment.first_slice + slice) * slice_depth_;
        producer.load({{corner.row, along}, {corner.column, along}});
      });
    });
  });
}

void check_user_gemm(const Device& device, const Program& program, Type out, Shape shape,
                     int depth) {
  const auto [m, n] = shape;
  const Kernel kernel(device, program);
  const Buffer c = device.allocate(static_cast<std::size_t>(m) * n * size_of(out));
  std::optional<Tensor> workspace;
  for (unsigned launch = 0; launch < (workspace ? 2U : 1U); ++launch) {
    const Array a = Array::random(f16, {m, depth}, launch);
    const Array b = Array::random(f16, {n, depth}, launch + 2);
    std::vector tensors = {device.upload_as(f16, a.values).tensor(f16, a.shape),
                           device.upload_as(f16, b.values).tensor(f16, b.shape),
                           c.tensor(out, {m, n})};
    if (const auto bytes = static_cast<std::int64_t>(kernel.workspace_bytes(tensors)); bytes > 0) {
      workspace = workspace ? *workspace : device.allocate(bytes).tensor(u8, {bytes});
      tensors.push_back(*workspace);
    }
    kernel.launch(device.create_stream(), tensors);
    const bool is_right = c.download_as(out) == product_of(a, b);
    CHECK(is_right);
  }
}

}  // namespace warpsmith::test
