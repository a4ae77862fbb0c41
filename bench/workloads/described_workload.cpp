#include "bench/workloads/described_workload.hpp"

#include <numeric>
#include <utility>

namespace warpsmith::bench {
namespace {

std::int64_t elements_in(const Tensor& tensor) {
  return std::accumulate(tensor.shape.begin(), tensor.shape.end(), std::int64_t{1},
                         std::multiplies<>());
}

class DescribedWorkload final : public Workload {
 public:
  DescribedWorkload(Stream stream, const PresetKernel& kernel, const Problem& problem,
                    OutputCheck check)
      : stream_(std::move(stream)),
        problem_(problem),
        described_(kernel.description->tensors_with(kernel.options)),
        shapes_(kernel.tensors(problem)),
        scalars_(kernel.scalars(problem)),
        check_(std::move(check)) {
    for (std::size_t i = 0; i < shapes_.size(); ++i) {
      if (described_[i]->direction != Direction::output) {
        read_.push_back(HostArray::random(shapes_[i].dtype, elements_in(shapes_[i]), i + 1));
      }
    }
  }

  void verify() override {
    std::vector<Tensor> tensors = upload();
    std::vector<GuardedOutput> outputs;
    for (std::size_t i = 0; i < tensors.size(); ++i) {
      if (described_[i]->direction != Direction::input) {
        tensors[i] = guarded(tensors[i], described_[i]->direction, outputs);
      }
    }
    chosen()->launch(stream_, tensors, scalars_);
    stream_.synchronize();
    HostArrays written;
    for (const GuardedOutput& output : outputs) {
      written.push_back(output.download());
    }
    check_(problem_, read_, written);
  }

  Contenders new_buffer_set() override {
    return {[this, tensors = upload()] { chosen()->launch(stream_, tensors, scalars_); }, nullptr};
  }

  double bytes() const override {
    double total = 0;
    for (const Tensor& tensor : shapes_) {
      total += static_cast<double>(bytes_in(tensor));
    }
    return total;
  }

  double flops() const override { return 0; }

 private:
  static std::size_t bytes_in(const Tensor& tensor) {
    return static_cast<std::size_t>(elements_in(tensor)) * size_of(tensor.dtype);
  }

  // Each tensor keeps its buffer alive.
  std::vector<Tensor> upload() const {
    std::vector<Tensor> tensors;
    auto next = read_.begin();
    for (std::size_t i = 0; i < shapes_.size(); ++i) {
      const Buffer buffer = described_[i]->direction == Direction::output
                                ? stream_.device().allocate(bytes_in(shapes_[i]))
                                : (next++)->upload(stream_.device());
      tensors.push_back(buffer.tensor(shapes_[i].dtype, shapes_[i].shape));
    }
    return tensors;
  }

  // A tensor like this one between guard bytes, with the same elements if the kernel reads them.
  Tensor guarded(const Tensor& plain, Direction direction,
                 std::vector<GuardedOutput>& outputs) const {
    Tensor tensor =
        outputs.emplace_back(stream_.device(), plain.dtype, 1, elements_in(plain)).tensor();
    tensor.shape = plain.shape;
    if (direction == Direction::inout) {
      stream_.copy(tensor.data, plain.data, bytes_in(plain));
      stream_.synchronize();
    }
    return tensor;
  }

  Stream stream_;
  Problem problem_;
  std::vector<const TensorDescription*> described_;
  std::vector<Tensor> shapes_;
  std::vector<Number> scalars_;
  OutputCheck check_;
  HostArrays read_;
};

}  // namespace

NewWorkload checked_by(OutputCheck check) {
  return [check = std::move(check)](const Stream& stream, const PresetKernel& kernel,
                                    const Problem& problem) {
    return std::make_unique<DescribedWorkload>(stream, kernel, problem, check);
  };
}

NewWorkload elementwise(double (*function)(double, double)) {
  return checked_by(
      [function](const Problem& problem, const HostArrays& read, const HostArrays& written) {
        const Tolerance tolerance = {rounding_error(problem.dtype) + 1e-5, 1e-7};
        for (std::int64_t i = 0; i < written[0].size(); ++i) {
          expect_element(i, written[0][i], function(read[0][i], read[1][i]), tolerance);
        }
      });
}

}  // namespace warpsmith::bench
