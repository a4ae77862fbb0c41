// Converts the arguments of a launch that has no signature.
#include "warpsmith/runtime/plain_launch.hpp"

#include <deque>
#include <utility>

#include <fmt/core.h>

#include "runtime/binding/footprint.hpp"
#include "runtime/binding/map_of.hpp"
#include "runtime/binding/number.hpp"
#include "runtime/modules/entry_point.hpp"
#include "support/float_format.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith {
namespace {

std::optional<Type> bits_of_size(std::size_t bytes) {
  for (const Type type : {b8, b16, b32, b64}) {
    if (std::cmp_equal(size_of(type), bytes)) {
      return type;
    }
  }
  return std::nullopt;
}

std::string declaration_of(const EntryPoint::Parameter& parameter) {
  return std::cmp_equal(size_of(parameter.type), parameter.size)
             ? std::string(to_string(parameter.type))
             : count_of(parameter.size, "byte");
}

// Empty if the parameter holds no single number, or if it does not say which kind of 16-bit float.
std::optional<Type> type_for(const Number& number, const EntryPoint::Parameter& parameter) {
  if (is_float(parameter.type)) {
    return is_pair(parameter.type) ? std::nullopt : std::optional(parameter.type);
  }
  const std::optional<Type> bits = bits_of_size(parameter.size);
  if (is_bits(parameter.type) && std::holds_alternative<double>(number.value)) {
    return bits == b32 || bits == b64 ? std::optional(bits == b32 ? f32 : f64) : std::nullopt;
  }
  const auto* integer = std::get_if<std::int64_t>(&number.value);
  const bool is_negative = integer != nullptr && *integer < 0;
  return is_bits(parameter.type) || (is_unsigned(parameter.type) && is_negative) ? bits
                                                                                 : parameter.type;
}

// What it gives points into itself and into the arguments.
class PlainConversion {
 public:
  PlainConversion(const EntryPoint& entry, const Device& device, const PlainArguments& arguments)
      : entry_(entry), device_(device) {
    require_count(arguments.parameters.size());
    for (const PlainArgument& argument : arguments.parameters) {
      name_ = next().name;
      subject_ = fmt::format("parameter {} ({})", parameters_.size() + 1, name_);
      parameters_.push_back(std::visit([&](const auto& one) { return convert(one); }, argument));
    }
    for (std::size_t i = 0; i < arguments.indirect.size(); ++i) {
      name_ = fmt::format("indirect[{}]", i);
      subject_ = name_;
      lend(arguments.indirect[i]);
    }
  }

  std::span<const ParameterBytes> parameters() const { return parameters_; }
  std::span<const Footprint> footprints() const { return footprints_; }

  [[noreturn]] void refuse(const std::string& reason) const {
    throw Error(FindingKind::argument, fmt::format("cannot launch '{}': {}", entry_.name, reason));
  }

 private:
  const EntryPoint::Parameter& next() const { return entry_.parameters[parameters_.size()]; }

  void require_count(std::size_t given) const {
    if (given == entry_.parameters.size()) {
      return;
    }
    std::vector<std::string> declared;
    declared.reserve(entry_.parameters.size());
    for (const EntryPoint::Parameter& parameter : entry_.parameters) {
      declared.push_back(fmt::format("{}: {}", parameter.name, declaration_of(parameter)));
    }
    refuse(fmt::format("it takes {} ({}), but got {}", count_of(declared.size(), "parameter"),
                       join(declared, ", "), given));
  }

  [[noreturn]] void refuse_kind(std::string_view argument) const {
    refuse(fmt::format("{} is {}, and cannot take {}", subject_, declaration_of(next()), argument));
  }

  ParameterBytes convert(const PlainTensor& given) {
    if (next().size != sizeof(void*) || is_float(next().type)) {
      refuse_kind("a tensor's address");
    }
    lend(given);
    return given.tensor.data;
  }

  ParameterBytes convert(const PlainMap& given) {
    const Tensor& tensor = given.of.tensor;
    if (next().size != sizeof(TensorMap)) {
      refuse_kind("a tensor map, which is 128 bytes");
    }
    if (given.box.size() != tensor.shape.size() || given.box.empty() ||
        given.box.size() > TensorMapSpec::max_rank) {
      refuse(
          fmt::format("the tensor and the box of {} must have the same rank, from 1 to {}, but "
                      "have {} and {}",
                      subject_, TensorMapSpec::max_rank, tensor.shape.size(), given.box.size()));
    }
    lend(given.of);
    TensorMapSpec spec = map_of({name_, given.box, given.swizzle}, tensor, *this);
    spec.fill = given.fill;
    spec.is_tf32 = given.is_tf32;
    return maps_.emplace_back(device_.encode(spec));
  }

  ParameterBytes convert(const Number& number) {
    const std::optional<Type> type = type_for(number, next());
    if (!type) {
      refuse_kind(fmt::format("the number {}; pass its bytes", to_string(number)));
    }
    const std::optional<std::uint64_t> bits = number_bits(number, *type);
    if (!bits) {
      refuse(fmt::format("{} {}", subject_, why_unfit(number, *type)));
    }
    return {&words_.emplace_back(*bits), next().size};
  }

  static ParameterBytes convert(const std::vector<std::byte>& bytes) {
    return {bytes.data(), bytes.size()};
  }

  void lend(const PlainTensor& given) {
    const Tensor& tensor = given.tensor;
    if (tensor.device != device_.info().id) {
      refuse(fmt::format("{} is on {}, but the module was loaded on {}", subject_,
                         to_string(tensor.device), to_string(device_.info().id)));
    }
    if (is_empty(tensor)) {
      return;
    }
    auto begin = reinterpret_cast<std::uintptr_t>(tensor.data);
    std::uintptr_t end = begin + size_of(tensor.dtype);
    for (std::size_t d = 0; d < tensor.shape.size(); ++d) {
      const auto steps = static_cast<std::uintptr_t>(tensor.shape[d] - 1);
      (tensor.stride(d) < 0 ? begin : end) += steps * tensor.stride(d) * size_of(tensor.dtype);
    }
    const Direction direction = given.is_read_only ? Direction::input : Direction::inout;
    footprints_.push_back({begin, end, !given.is_read_only, &tensor,
                           &specs_.emplace_back(TensorSpec{name_, direction, tensor.dtype})});
  }

  const EntryPoint& entry_;
  const Device& device_;
  std::string name_;     // Of the argument that is being converted, for the CPU device's findings.
  std::string subject_;  // The same, for errors.
  std::vector<ParameterBytes> parameters_;
  std::vector<Footprint> footprints_;
  std::deque<std::uint64_t> words_;
  std::deque<TensorMap> maps_;
  std::deque<TensorSpec> specs_;
};

}  // namespace

void Stream::launch_with(const Function& function, const LaunchConfig& config,
                         const PlainArguments& arguments) const {
  const PlainConversion converted(*function.entry_, device_, arguments);
  launch(function, config, converted.parameters(), converted.footprints());
}

}  // namespace warpsmith
