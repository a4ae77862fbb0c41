#include "warpsmith/runtime/random_arguments.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <iterator>
#include <numeric>
#include <set>
#include <utility>

#include <fmt/core.h>

#include "runtime/binding/formulas.hpp"
#include "runtime/timing/extent.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith {
namespace {

[[noreturn]] void refuse_problem(const std::string& reason) {
  throw Error(FindingKind::argument, reason);
}

template <class Map>
void require_known(const Map& given, const std::vector<std::string>& known, std::string_view noun) {
  for (const auto& [name, value] : given) {
    if (!contains(known, name)) {
      refuse_problem(fmt::format("the kernel has no {} '{}'{}", noun, name,
                                 known.empty() ? "" : "; use " + one_of(known)));
    }
  }
}

// An integer scalar binds the symbol of its name, so either may give the other its value.
SymbolValues symbols_of(const Signature& signature, const TimingProblem& problem) {
  std::vector<std::string> known = size_symbols(signature);
  std::set<std::string> others;
  for (const TensorSpec& tensor : signature.tensors) {
    for (const Expr& stride : tensor.strides) {
      others.merge(symbols_in(stride));
    }
  }
  SymbolValues symbols = problem.sizes;
  for (const ScalarSpec& scalar : signature.scalars) {
    if (is_float(scalar.type)) {
      continue;
    }
    others.insert(scalar.name);
    const auto given = problem.scalars.find(scalar.name);
    if (given != problem.scalars.end() &&
        std::holds_alternative<std::int64_t>(given->second.value)) {
      symbols.emplace(scalar.name, std::get<std::int64_t>(given->second.value));
    }
  }
  std::ranges::copy_if(others, std::back_inserter(known),
                       [&](const std::string& name) { return !contains(known, name); });
  require_known(problem.sizes, known, "size");
  return symbols;
}

Extents evaluated(const std::vector<Expr>& exprs, const SymbolValues& symbols) {
  std::vector<std::int64_t> values(exprs.size());
  std::ranges::transform(exprs, values.begin(),
                         [&](const Expr& expr) { return evaluate(expr, symbols); });
  return Extents(values);
}

// Gives each stride symbol that has no value the least one that keeps the elements apart. The
// strides that are known already, such as the 1 of a column-major matrix, are the inner ones.
void pack_strides(const TensorSpec& spec, const Extents& shape, SymbolValues& symbols) {
  const auto is_known = [&](const Expr& stride) {
    return std::ranges::all_of(symbols_in(stride),
                               [&](const std::string& name) { return symbols.contains(name); });
  };
  for (std::size_t d = spec.strides.size(); d-- > 0;) {
    const auto* named = spec.strides[d].node().as<Symbol>();
    if (named == nullptr) {
      continue;
    }
    double least = 1;
    for (std::size_t other = 0; other < spec.strides.size(); ++other) {
      if (is_known(spec.strides[other])) {
        least = std::max(least, static_cast<double>(evaluate(spec.strides[other], symbols)) *
                                    static_cast<double>(shape[other]));
      }
    }
    symbols.emplace(named->name, static_cast<std::int64_t>(std::min(least, 0x1p62)));
  }
}

// The host holds a packed pair as two elements.
Type host_type(Type dtype) {
  switch (dtype) {
    case f16x2:
      return f16;
    case bf16x2:
      return bf16;
    case b128:
      return b64;
    default:
      return dtype;
  }
}

std::int64_t host_elements(const Tensor& shape) {
  return extent_of(shape) * (size_of(shape.dtype) / size_of(host_type(shape.dtype)));
}

std::int64_t count_elements(const Tensor& shape) {
  return std::accumulate(shape.shape.begin(), shape.shape.end(), std::int64_t{1},
                         std::multiplies<>());
}

bool holds(Type dtype, double value) {
  if (is_float(dtype)) {
    return std::isfinite(value) && std::isfinite(decode_float(dtype, encode_float(dtype, value)));
  }
  const int bits = 8 * size_of(dtype) - (is_signed(dtype) ? 1 : 0);
  const double end = std::ldexp(1, std::min(bits, 53));
  return value == std::trunc(value) && value < end && value >= (is_signed(dtype) ? -end : 0);
}

void check_fill(const TensorSpec& spec, const Tensor& shape, const TensorFill& fill) {
  const Type dtype = host_type(spec.dtype);
  if (const auto* range = std::get_if<ValueRange>(&fill)) {
    if (!holds(dtype, range->least) || !holds(dtype, range->most) || range->least > range->most) {
      refuse_problem(fmt::format("'{}' is {}, and cannot be filled with values from {} to {}",
                                 spec.name, to_string(spec.dtype), range->least, range->most));
    }
    return;
  }
  const std::int64_t bytes = host_elements(shape) * size_of(dtype);
  if (const std::int64_t given = std::ssize(std::get<std::string>(fill)); given != bytes) {
    refuse_problem(fmt::format("'{}' has {} bytes at the shape {}, but its fill has {}", spec.name,
                               bytes, to_string(shape.shape), given));
  }
}

HostArray contents_of(const Tensor& shape, const TensorFill* fill, unsigned seed) {
  const Type dtype = host_type(shape.dtype);
  if (fill == nullptr) {
    return HostArray::random(dtype, host_elements(shape), seed);
  }
  if (const auto* range = std::get_if<ValueRange>(fill)) {
    return HostArray::uniform(dtype, host_elements(shape), seed, range->least, range->most);
  }
  HostArray array(dtype, host_elements(shape));
  std::ranges::copy(std::as_bytes(std::span(std::get<std::string>(*fill))), array.bytes().begin());
  return array;
}

// A `GuardedOutput` starts with every bit set, which is no NaN that arithmetic gives.
void require_written(const std::string& name, const HostArray& output) {
  const std::size_t size = size_of(output.dtype());
  for (std::int64_t i = output.find_not_finite(); i < output.size();
       i = output.find_not_finite(i + 1)) {
    if (std::ranges::all_of(output.bytes().subspan(i * size, size),
                            [](std::byte byte) { return byte == std::byte{0xFF}; })) {
      throw Error(FindingKind::mismatch,
                  fmt::format("the kernel did not write element {} of its output '{}'", i, name));
    }
  }
}

}  // namespace

std::vector<Number> scalars_for(const Signature& signature, const TimingProblem& problem) {
  std::vector<std::string> names(signature.scalars.size());
  std::ranges::transform(signature.scalars, names.begin(), &ScalarSpec::name);
  require_known(problem.scalars, names, "scalar");
  std::vector<Number> scalars;
  for (const auto& [name, type] : signature.scalars) {
    if (problem.scalars.contains(name)) {
      scalars.push_back(problem.scalars.at(name));
    } else if (is_float(type)) {
      scalars.emplace_back(1.0);
    } else if (problem.sizes.contains(name)) {
      scalars.emplace_back(problem.sizes.at(name));
    } else {
      refuse_problem(fmt::format("the integer scalar '{}' needs a value", name));
    }
  }
  return scalars;
}

RandomArguments::RandomArguments(const Signature& signature, const TimingProblem& problem)
    : specs_(signature.tensors), fills_(problem.fills) {
  SymbolValues symbols = symbols_of(signature, problem);
  std::vector<std::string> read;
  for (const TensorSpec& spec : specs_) {
    Tensor shape = {.dtype = spec.dtype, .shape = evaluated(spec.shape, symbols)};
    pack_strides(spec, shape.shape, symbols);
    shape.strides = evaluated(spec.strides, symbols);
    extent_of(shapes_.emplace_back(shape));
    if (spec.direction != Direction::output) {
      read.push_back(spec.name);
    }
  }
  scalars_ = scalars_for(signature, {symbols, problem.scalars});
  require_known(fills_, read, "input");
  for (std::size_t i = 0; i < specs_.size(); ++i) {
    const TensorSpec& spec = specs_[i];
    if (fills_.contains(spec.name)) {
      check_fill(spec, shapes_[i], fills_.at(spec.name));
    } else if (spec.direction != Direction::output && !is_float(spec.dtype)) {
      refuse_problem(
          fmt::format("the {} tensor '{}' needs a fill, because random integers could make the "
                      "kernel fault",
                      to_string(spec.dtype), spec.name));
    }
  }
}

double RandomArguments::bytes() const {
  double total = 0;
  for (const Tensor& shape : shapes_) {
    const std::int64_t elements = std::min(count_elements(shape), extent_of(shape));
    total += static_cast<double>(elements * size_of(shape.dtype));
  }
  return total;
}

const std::vector<HostArray>& RandomArguments::inputs() {
  if (!inputs_.empty()) {
    return inputs_;
  }
  std::vector<HostArray> made;
  for (std::size_t i = 0; i < specs_.size(); ++i) {
    if (specs_[i].direction != Direction::output) {
      const auto fill = fills_.find(specs_[i].name);
      made.push_back(
          contents_of(shapes_[i], fill == fills_.end() ? nullptr : &fill->second, i + 1));
    }
  }
  inputs_ = std::move(made);
  return inputs_;
}

std::vector<Tensor> RandomArguments::upload(const Device& device) {
  std::vector<Tensor> tensors;
  auto input = inputs().begin();
  for (std::size_t i = 0; i < specs_.size(); ++i) {
    const Tensor& shape = shapes_[i];
    const Buffer buffer = specs_[i].direction == Direction::output
                              ? device.allocate(extent_of(shape) * size_of(shape.dtype))
                              : (input++)->upload(device);
    tensors.push_back(placed(shape, buffer.tensor(shape.dtype, {extent_of(shape)})));
  }
  return tensors;
}

std::vector<HostArray> RandomArguments::outputs_of(const Stream& stream, const LoadedPlan& plan) {
  const std::vector<Tensor> plain = upload(stream.device());
  std::vector<Tensor> tensors = plain;
  std::map<std::size_t, GuardedOutput> guarded;
  for (std::size_t i = 0; i < specs_.size(); ++i) {
    if (specs_[i].direction == Direction::input) {
      continue;
    }
    const Tensor& shape = shapes_[i];
    const GuardedOutput output(stream.device(), host_type(shape.dtype), 1, host_elements(shape));
    tensors[i] = placed(shape, output.tensor());
    guarded.emplace(i, output);
    if (specs_[i].direction == Direction::inout) {
      stream.copy(tensors[i].data, plain[i].data, extent_of(shape) * size_of(shape.dtype));
    }
  }
  plan.launch(stream, tensors, scalars_);
  stream.synchronize();
  std::vector<HostArray> outputs;
  for (const auto& [i, output] : guarded) {
    outputs.push_back(output.download());
    const bool has_gaps = count_elements(shapes_[i]) != extent_of(shapes_[i]);
    if (specs_[i].direction == Direction::output && !has_gaps) {
      require_written(specs_[i].name, outputs.back());
    }
  }
  return outputs;
}

}  // namespace warpsmith
