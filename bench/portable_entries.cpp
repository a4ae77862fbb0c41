// The catalog's entries for the kernels that serve both vendors from one source.
#include <functional>
#include <utility>

#include "catalog.hpp"
#include "host_data.hpp"
#include "warpsmith/kernels/vector_add.hpp"

namespace warpsmith::bench {
namespace {

class VectorAdd final : public Workload {
 public:
  VectorAdd(const Stream& stream, const Problem& problem)
      : stream_(stream),
        dtype_(problem.dtype),
        kernel_(stream.device().load(kernels::plan_vector_add(stream.device().info(), dtype_))),
        x_(HostArray::random(dtype_, problem.shape.at(0), 1)),
        y_(HostArray::random(dtype_, problem.shape.at(0), 2)) {}

  void verify() override {
    const GuardedOutput output(stream_.device(), dtype_, 1, x_.size());
    const Launcher launch = launcher(output.tensor().data);
    launch();
    const HostArray sum = output.download();
    for (std::int64_t i = 0; i < sum.size(); ++i) {
      if (!Tolerance{rounding_error(dtype_), 0}.admits(sum[i], x_[i] + y_[i])) {
        report_mismatch("the float64 reference", 0, i, sum[i], x_[i] + y_[i]);
      }
    }
  }

  Contenders new_buffer_set() override {
    const Buffer sum = stream_.device().allocate(x_.size() * size_of(dtype_));
    return {[sum, launch = launcher(sum.data())] { launch(); }, nullptr};
  }

  double bytes() const override { return static_cast<double>(3 * x_.size() * size_of(dtype_)); }
  double flops() const override { return 0; }

 private:
  Launcher launcher(void* sum) const {
    const Device& device = stream_.device();
    return [=, this, x = x_.upload(device), y = y_.upload(device)] {
      const Extents shape = {x_.size()};
      kernel_.launch(stream_, {x.tensor(dtype_, shape),
                               y.tensor(dtype_, shape),
                               {sum, stream_.device().info().id, dtype_, shape}});
    };
  }

  Stream stream_;
  Type dtype_;
  Kernel kernel_;
  HostArray x_;
  HostArray y_;
};

}  // namespace

LibraryKernel vector_add_entry() {
  const Problem large = {f32, {1 << 26}};
  return {
      .name = "vector_add",
      .summary = "x + y, for both vendors",
      .shape_names = "N",
      .baseline = "none",
      .large = large,
      .small = {f32, {1001}},
      .suite = {large},
      .plan =
          [](const DeviceInfo& device, const Problem& problem) {
            return kernels::plan_vector_add(device, problem.dtype);
          },
      .workload = [](const Stream& stream, const Problem& problem) -> std::unique_ptr<Workload> {
        return std::make_unique<VectorAdd>(stream, problem);
      },
      .has_amdgcn = true};
}

}  // namespace warpsmith::bench
