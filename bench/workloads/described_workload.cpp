#include "bench/workloads/described_workload.hpp"

#include <utility>

namespace warpsmith::bench {
namespace {

// An integer input takes all of a byte's values, which no kernel of the library uses as an address.
RandomArguments arguments_of(const PresetKernel& kernel, const Problem& problem) {
  const std::vector described = kernel.description->tensors_with(kernel.options);
  Signature signature;
  TimingProblem given;
  for (const Tensor& tensor : kernel.tensors(problem)) {
    const TensorDescription& own = *described[signature.tensors.size()];
    signature.tensors.push_back({own.name, own.direction, tensor.dtype,
                                 std::vector<Expr>(tensor.shape.begin(), tensor.shape.end())});
    if (own.direction != Direction::output && !is_float(tensor.dtype)) {
      given.fills[own.name] = is_signed(tensor.dtype) ? ValueRange{-128, 127} : ValueRange{0, 255};
    }
  }
  const std::vector<Number> scalars = kernel.scalars(problem);
  for (const ScalarDescription* own : kernel.description->scalars_with(kernel.options)) {
    given.scalars.emplace(own->name, scalars[signature.scalars.size()]);
    signature.scalars.push_back({own->name, own->type});
  }
  return {signature, given};
}

class DescribedWorkload final : public Workload {
 public:
  DescribedWorkload(Stream stream, const PresetKernel& kernel, const Problem& problem,
                    OutputCheck check, std::string_view baseline)
      : stream_(std::move(stream)),
        problem_(problem),
        arguments_(arguments_of(kernel, problem)),
        check_(std::move(check)),
        baseline_(baseline) {}

  void verify() override {
    const HostArrays written = arguments_.outputs_of(stream_, chosen().value());
    check_(problem_, arguments_.inputs(), written);
  }

  Contenders new_buffer_set() override {
    return {[this, tensors = arguments_.upload(stream_.device())] {
              chosen()->launch(stream_, tensors, arguments_.scalars());
            },
            baseline_ == copy_baseline ? new_copy() : nullptr};
  }

  double bytes() const override { return arguments_.bytes(); }
  double flops() const override { return 0; }

 private:
  Launcher new_copy() const {
    const auto half = static_cast<std::size_t>(bytes() / 2);
    const Buffer from = stream_.device().upload(std::vector<std::byte>(half));
    return [this, from, half, to = stream_.device().allocate(half)] {
      stream_.copy(to.data(), from.data(), half);
    };
  }

  Stream stream_;
  Problem problem_;
  RandomArguments arguments_;
  OutputCheck check_;
  std::string_view baseline_;
};

}  // namespace

NewWorkload checked_by(OutputCheck check, std::string_view baseline) {
  return [check = std::move(check), baseline](const Stream& stream, const PresetKernel& kernel,
                                              const Problem& problem) {
    return std::make_unique<DescribedWorkload>(stream, kernel, problem, check, baseline);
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
