// Checks the PTX version of features that are neither instructions nor directives.
#include <array>

#include "ptx/checker/module_checks.hpp"
#include "ptx/ir/constant.hpp"
#include "support/affixes.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::ptx {
namespace {

struct Feature {
  std::string_view name;
  Version version;
};

constexpr std::array<Feature, 3> pragmas = {
    {{"used_bytes_mask", {8, 3}}, {"enable_smem_spilling", {8, 7}}, {"frequency", {9, 0}}}};
constexpr std::array<Feature, 2> attributes = {{{".managed", {4, 0}}, {".unified", {8, 0}}}};

void require(Node at, const Feature& feature, Dialect dialect, Report& report) {
  constexpr std::uint64_t any_target = ~std::uint64_t{0};
  report.require(at, {feature.version, any_target, ""}, feature.name, dialect);
}

void require_if_among(std::span<const Feature> features, std::string_view name, Node at,
                      Dialect dialect, Report& report) {
  const auto found = std::ranges::find(features, name, &Feature::name);
  if (found != features.end()) {
    require(at, *found, dialect, report);
  }
}

// `generic(name)`, or a mask such as `0xFF(name)`.
Feature feature_of(Node application) {
  if (application.first().kind() != Kind::integer) {
    return {"generic() in an initializer", {3, 1}};
  }
  const std::vector<Node> masked = items(application.last());
  if (masked.size() == 1 && evaluate(masked[0])) {
    return {"a mask of an integer in an initializer", {7, 2}};
  }
  return {"a mask in an initializer", {7, 1}};
}

}  // namespace

void check_pragma_features(Node pragma, Dialect dialect, Report& report) {
  for (const Node argument : pragma.children()) {
    std::string_view text = argument.kind() == Kind::string ? argument.text() : "";
    remove_prefix(text, "\"");
    text = trim(text);
    require_if_among(pragmas, text.substr(0, text.find_first_of(" \t\"")), argument, dialect,
                     report);
  }
}

void check_variable_features(const VariableView& variable, Site site, Dialect dialect,
                             Report& report) {
  if (site == Site::function_parameter && !variable.dimensions.empty() && variable.bytes() == 0) {
    require(variable.node, {"an array parameter with no size", {6, 0}}, dialect, report);
  }
  if (variable.initializer) {
    walk(variable.node, [&](Node node) {
      if (node.kind() == Kind::application) {
        require(node, feature_of(node), dialect, report);
      }
    });
  }
}

void check_attribute_features(Node attribute, Dialect dialect, Report& report) {
  walk(attribute, [&](Node node) {
    if (node.kind() == Kind::word) {
      require_if_among(attributes, node.text(), node, dialect, report);
    }
  });
}

}  // namespace warpsmith::ptx
