// A user's kernel with one problem, as `bench` and `tune` run it.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "bench/method/measure.hpp"
#include "bench/method/tune.hpp"
#include "warpsmith/runtime/bundle.hpp"

namespace warpsmith::bench {

/// The results of a user's kernel point into it.
class OwnKernel {
 public:
  virtual ~OwnKernel() = default;

  /// Its name and its problem.
  Job job() const { return {&benchmark_, problem_}; }
  virtual Result measure(const Stream& stream, const Tuning* tuning) const = 0;

 protected:
  OwnKernel(std::string name, Problem problem, Benchmark benchmark = {});

 private:
  Benchmark benchmark_;
  Problem problem_;
};

class OwnCase final : public OwnKernel {
 public:
  explicit OwnCase(const std::filesystem::path& path);

  Result measure(const Stream& stream, const Tuning* tuning) const override;

 private:
  std::filesystem::path path_;
};

/// Each constructor throws if the problem does not suit the signature.
class OwnBundle final : public OwnKernel {
 public:
  /// It runs on random inputs, and has no reference.
  OwnBundle(const Bundle& bundle, const std::string& entry, const TimingProblem& given);
  /// It takes the tensors of a library kernel, and has that kernel's reference and baseline.
  OwnBundle(const Bundle& bundle, const std::string& entry, const Benchmark& like,
            const Problem& problem, const std::map<std::string, Number>& scalars);

  Result measure(const Stream& stream, const Tuning* tuning) const override;
  TunedProblem tune(const Stream& stream, const TuningOptions& options) const;

 private:
  bool has_reference() const { return job().kernel->new_workload != nullptr; }
  std::vector<LoadedVariant> variants_of(const Device& device, const Kernel& kernel,
                                         const Tuning* tuning) const;

  Bundle bundle_;
  std::string entry_;
  TimingProblem given_;
};

}  // namespace warpsmith::bench
