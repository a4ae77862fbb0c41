#include "bench/own/own_kernel.hpp"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "warpsmith/runtime/launch_case.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::bench {
namespace {

// A signature with no size symbol is known by the shape of its first tensor.
Problem problem_of(const Signature& signature, const TimingProblem& given) {
  const RandomArguments arguments(signature, given);
  if (arguments.shapes().empty()) {
    return {};
  }
  SymbolValues symbols = given.sizes;
  for (const auto& [name, number] : given.scalars) {
    if (const auto* integer = std::get_if<std::int64_t>(&number.value)) {
      symbols.emplace(name, *integer);
    }
  }
  const Tensor& first = arguments.shapes()[0];
  Shape shape;
  for (const std::string& name : size_symbols(signature)) {
    shape.push_back(symbols.at(name));
  }
  return {first.dtype, shape.empty() ? Shape(first.shape.begin(), first.shape.end()) : shape};
}

void require_same_tensors(const Bundle& bundle, const Signature& signature, const Benchmark& like) {
  const std::vector described = like.description->tensors_with(like.options);
  if (signature.tensors.size() != described.size()) {
    std::vector<std::string> names(described.size());
    std::ranges::transform(described, names.begin(), &TensorDescription::name);
    throw Error(Diagnostic{
        FindingKind::argument,
        fmt::format("it takes {}, but {} takes {}", count_of(signature.tensors.size(), "tensor"),
                    like.name, join(names, ", ")),
        bundle.name()});
  }
}

// The floats that are not given get the library kernel's, in order. An integer may be named like
// one of its sizes, or like a size of the user's own tensors.
TimingProblem scalars_like(const Signature& signature, const Benchmark& like,
                           const Problem& problem, const std::map<std::string, Number>& scalars) {
  TimingProblem given = {.scalars = scalars};
  const std::vector<Tensor> tensors = like.tensors(problem);
  for (std::size_t i = 0; i < tensors.size(); ++i) {
    const std::vector<Expr>& shape = signature.tensors[i].shape;
    for (std::size_t d = 0; d < std::min(shape.size(), tensors[i].shape.size()); ++d) {
      given.sizes.emplace(to_string(shape[d]), tensors[i].shape[d]);
    }
  }
  for (std::size_t i = 0; i < like.sizes.size(); ++i) {
    given.sizes.emplace(like.sizes[i], problem.shape[i]);
  }
  const std::vector<Number> usual = like.scalars(problem);
  auto next = usual.begin();
  for (const ScalarSpec& scalar : signature.scalars) {
    if (is_float(scalar.type) && next != usual.end()) {
      given.scalars.emplace(scalar.name, *next++);
    }
  }
  return given;
}

}  // namespace

OwnKernel::OwnKernel(std::string name, Problem problem, Benchmark benchmark)
    : benchmark_(std::move(benchmark)), problem_(std::move(problem)) {
  benchmark_.name = std::move(name);
}

OwnCase::OwnCase(const std::filesystem::path& path) : OwnKernel(path.string(), {}), path_(path) {}

Result OwnCase::measure(const Stream& stream, const Tuning* /*tuning*/) const {
  const CaseTiming timed = time_launch_case(path_, stream);
  return {.kernel = job().kernel,
          .problem = job().problem,
          .variant = timed.kernel,
          .mismatch = timed.mismatch,
          .ours = timed.timing,
          .bytes = timed.bytes,
          .why_not_verified = timed.compared == 0 ? R"(no buffer has "expect")" : ""};
}

OwnBundle::OwnBundle(const Bundle& bundle, const std::string& entry, const TimingProblem& given)
    : OwnKernel(bundle.name(), problem_of(bundle.signature(entry), given)),
      bundle_(bundle),
      entry_(entry),
      given_(given) {}

OwnBundle::OwnBundle(const Bundle& bundle, const std::string& entry, const Benchmark& like,
                     const Problem& problem, const std::map<std::string, Number>& scalars)
    : OwnKernel(bundle.name(), problem, like), bundle_(bundle), entry_(entry) {
  const Signature& signature = bundle.signature(entry);
  require_same_tensors(bundle, signature, like);
  given_ = scalars_like(signature, like, problem, scalars);
  scalars_for(signature, given_);
}

std::vector<LoadedVariant> OwnBundle::variants_of(const Device& device, const Kernel& kernel,
                                                  const Tuning* tuning) const {
  const std::vector<Number> scalars = scalars_for(kernel.signature(), given_);
  std::vector<LoadedVariant> variants =
      load_variants(device, kernel, job().kernel->tensors(job().problem), scalars, tuning);
  for (LoadedVariant& variant : variants) {
    variant.plan.fix_scalars(scalars);
  }
  return variants;
}

Result OwnBundle::measure(const Stream& stream, const Tuning* tuning) const {
  const Kernel kernel(stream.device(), bundle_, entry_);
  Result result = {.kernel = job().kernel, .problem = job().problem};
  if (has_reference()) {
    result = bench::measure(stream, job(), variants_of(stream.device(), kernel, tuning).at(0));
  } else {
    result.bytes = RandomArguments(kernel.signature(), given_).bytes();
    result.why_not_verified = "it has no reference; --like gives it a library kernel's";
    result.mismatch = find_mismatch([&] {
      const KernelTiming timed = time_kernel(stream, kernel, given_, tuning);
      result.ours = {timed.rested, timed.sustained};
      result.variant = timed.variant;
    });
  }
  result.names_variant = !bundle_.variants().empty() && !result.variant.empty();
  return result;
}

TunedProblem OwnBundle::tune(const Stream& stream, const TuningOptions& options) const {
  const Kernel kernel(stream.device(), bundle_, entry_);
  const Job own = job();
  if (!has_reference()) {
    return {warpsmith::tune(stream, kernel, given_, options), own.kernel, own.problem};
  }
  return bench::tune(stream, *own.kernel, own.problem,
                     kernel.tuning_key(own.kernel->tensors(own.problem)),
                     variants_of(stream.device(), kernel, nullptr), options);
}

}  // namespace warpsmith::bench
