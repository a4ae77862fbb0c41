#include "own_kernels.hpp"

#include <algorithm>
#include <filesystem>
#include <map>
#include <utility>

#include <fmt/core.h>

#include "common.hpp"
#include "named_kernels.hpp"
#include "sizes.hpp"
#include "warpsmith/support/files.hpp"
#include "warpsmith/support/language.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::cli {
namespace {

// `parse` returns nothing for a value that does not have the `form`.
template <class Value>
std::map<std::string, Value> parse_assignments(const std::vector<std::string>& texts,
                                               std::optional<Value> (*parse)(std::string_view),
                                               std::string_view form) {
  std::map<std::string, Value> values;
  for (const std::string& text : texts) {
    std::string_view name = text;
    std::optional<Value> value = parse(cut(name, "="));
    if (!value) {
      fail_usage(fmt::format("{}, not '{}'", form, text));
    }
    if (!values.emplace(name, std::move(*value)).second) {
      fail_usage(fmt::format("'{}' is given a value twice", name));
    }
  }
  return values;
}

std::optional<Number> parse_scalar(std::string_view text) {
  if (const auto integer = parse_number<std::int64_t>(text)) {
    return *integer;
  }
  if (const auto integer = parse_number<std::uint64_t>(text)) {
    return *integer;
  }
  return parse_number<double>(text);
}

std::optional<TensorFill> parse_fill(std::string_view text) {
  if (text.starts_with('@')) {
    return read_file(text.substr(1));
  }
  const std::vector<std::string_view> bounds = split(text, ':');
  if (bounds.empty() || bounds.size() > 2) {
    return std::nullopt;
  }
  const std::optional<double> least = parse_number<double>(bounds.front());
  const std::optional<double> most = parse_number<double>(bounds.back());
  return least && most ? std::optional(ValueRange{*least, *most}) : std::nullopt;
}

// An integer scalar may stand for a size.
SymbolValues sizes_for(const Bundle& bundle, const Signature& signature, const std::string& shape,
                       const std::map<std::string, Number>& scalars) {
  const std::vector<std::string> names = size_symbols(signature);
  const std::optional<SymbolValues> sizes =
      shape.empty() ? SymbolValues() : parse_sizes(shape, names);
  const auto is_given = [&](const std::string& name) {
    return sizes->contains(name) || scalars.contains(name);
  };
  if (sizes && std::ranges::all_of(names, is_given)) {
    return *sizes;
  }
  if (names.empty()) {
    fail_usage(fmt::format("the tensors of {} have fixed sizes, so it takes no --shape '{}'",
                           bundle.name(), shape));
  }
  fail_usage(fmt::format("{} needs --shape {} or --shape {}=...{}", bundle.name(), join(names, "x"),
                         join(names, "=...,"),
                         shape.empty() ? "" : ", with sizes of 1 or more, not '" + shape + "'"));
}

std::optional<Type> first_type(const Signature& signature) {
  return signature.tensors.empty() ? std::nullopt : std::optional(signature.tensors[0].dtype);
}

void require_variants(const Bundle& bundle, const std::vector<std::string>& wanted) {
  std::vector<std::string> names(bundle.variants().size());
  std::ranges::transform(bundle.variants(), names.begin(), &BundleVariant::name);
  for (const std::string& name : wanted) {
    if (!contains(names, name)) {
      fail_usage(fmt::format("{} has no variant '{}'{}", bundle.name(), name,
                             names.empty() ? "" : "; use " + one_of(names)));
    }
  }
}

}  // namespace

bool names_cases(const std::string& path) {
  std::error_code missing;
  return std::filesystem::is_directory(path, missing) || lower_case(path).ends_with(".json");
}

void require_no_bundle_options(const BundleOptions& options) {
  if (!options.like.empty() || !options.entry.empty() || !options.variants.empty() ||
      !options.scalars.empty() || !options.fills.empty() || options.tolerance) {
    fail_usage(
        "--like, --scalar, --fill, --variant, --kernel and --tolerance apply only to a bundle");
  }
}

std::vector<std::string> fill_files(const BundleOptions& options) {
  std::vector<std::string> files;
  for (std::string_view fill : options.fills) {
    if (const std::string_view value = cut(fill, "="); value.starts_with('@')) {
      files.emplace_back(value.substr(1));
    }
  }
  return files;
}

Bundle read_own_bundle(const std::string& path, const BundleOptions& options,
                       const std::string& dtype) {
  if (language_of_file(path)) {
    fail_usage(
        fmt::format("'{}' does not say how it is launched; make a bundle of it with compile "
                    "--signature, or put it in a launch case",
                    path));
  }
  const Bundle bundle = Bundle::read(path);
  const std::string& entry = bundle.signed_entry(options.entry);
  require_variants(bundle, options.variants);
  const auto has_type = [&](const Signature& signature) {
    return dtype.empty() || first_type(signature) == element_type_named(dtype);
  };
  std::vector<BundleVariant> kept;
  for (const BundleVariant& variant : bundle.variants()) {
    if (has_type(variant.bundle.signature()) &&
        (options.variants.empty() || contains(options.variants, variant.name))) {
      kept.push_back(variant);
    }
  }
  if (bundle.variants().empty() ? !has_type(bundle.signature(entry)) : kept.empty()) {
    fail_usage(fmt::format("{} has no kernel whose first tensor has the type '{}'", path, dtype));
  }
  return kept.size() < bundle.variants().size() ? Bundle::of_variants(entry, std::move(kept), path)
                                                : bundle;
}

std::unique_ptr<bench::OwnBundle> with_problem(const Bundle& bundle, const BundleOptions& options,
                                               const ProblemOptions& problem, bool is_small) {
  const Signature& signature = bundle.signature(options.entry);
  const std::map<std::string, Number> scalars =
      parse_assignments(options.scalars, parse_scalar, "--scalar is NAME=NUMBER");
  if (!options.like.empty()) {
    const bench::Benchmark& like = bench::find_benchmark(find_kernel(options.like).name);
    KernelProblem usual = is_small ? like.small : like.large;
    usual.dtype = first_type(signature).value_or(usual.dtype);
    return std::make_unique<bench::OwnBundle>(bundle, options.entry, like,
                                              apply(problem, like, usual), scalars);
  }
  const TimingProblem given = {
      sizes_for(bundle, signature, problem.shape, scalars), scalars,
      parse_assignments(options.fills, parse_fill,
                        "--fill is NAME=VALUE, NAME=LEAST:MOST or NAME=@FILE"),
      options.tolerance};
  try {
    return std::make_unique<bench::OwnBundle>(bundle, options.entry, given);
  } catch (const Error& error) {
    Diagnostic diagnostic = error.diagnostic();
    diagnostic.file = bundle.name();
    diagnostic.notes.emplace_back(
        "--shape gives sizes, --scalar NAME=NUMBER a scalar, and --fill NAME=VALUE, "
        "NAME=LEAST:MOST or NAME=@FILE the contents of an input");
    throw Error(std::move(diagnostic));
  }
}

}  // namespace warpsmith::cli
