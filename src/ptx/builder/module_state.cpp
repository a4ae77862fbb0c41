#include "ptx/builder/module_state.hpp"

#include <algorithm>
#include <atomic>

#include <fmt/core.h>

namespace warpsmith::ptx {
std::uint32_t new_owner() {
  static std::atomic<std::uint32_t> last = 0;
  return ++last;
}

void require_own(HandleId id, std::uint32_t owner, std::size_t count, std::string_view what,
                 Location where) {
  if (id.owner != owner || id.index >= count) {
    throw Error(FindingKind::operand,
                fmt::format("this {} {}", what,
                            id.owner == 0 ? "was never made by a builder"
                                          : "belongs to another kernel or module"),
                where);
  }
}

ModuleState::ModuleState(Dialect dialect, const ModuleOptions& options)
    : options(options),
      module(IrWriter::empty_module("<built>")),
      writer(module),
      dialect_(dialect),
      written_version_(dialect.version),
      version_token_(writer.token(Kind::real, to_string(dialect.version))) {
  const auto add_directive = [&](std::string_view name, const std::vector<NodeId>& arguments) {
    const NodeId directive = writer.group(Kind::directive, {writer.word(name)});
    writer.append_list(directive, arguments);
    add_to_header(directive);
  };
  std::vector<NodeId> target = {writer.name(dialect.target.name())};
  if (options.independent_samplers) {
    target.push_back(writer.name("texmode_independent"));
  }
  add_directive(".version", {version_token_});
  add_directive(".target", target);
  if (dialect.has(spec::find_directive(".address_size")->gate)) {
    add_directive(".address_size", {writer.integer(64)});
  }
}

Dialect ModuleState::newest_dialect() const {
  return {dialect_.target, options.version.value_or(spec::tables.versions.back())};
}

void ModuleState::raise_version(const std::function<bool(Dialect)>& suffices) {
  while (dialect_.version < newest_dialect().version && !suffices(dialect_)) {
    dialect_.version = *std::ranges::upper_bound(spec::tables.versions, dialect_.version);
  }
}

void ModuleState::lower_version(Version before) {
  dialect_.version = std::max(before, written_version_);
}

void ModuleState::require_clean(const std::function<void(Dialect, Report&)>& check,
                                Location where) {
  const auto findings = [&](Dialect dialect) {
    Report report;
    check(dialect, report);
    std::erase_if(report.diagnostics, [&](const Diagnostic& finding) {
      return !options.is_strict && finding.severity == Severity::warning;
    });
    return std::move(report.diagnostics);
  };
  if (const std::vector<Diagnostic> found = findings(newest_dialect()); !found.empty()) {
    throw Error(found[0].kind, found[0].message, where);
  }
  raise_version([&](Dialect dialect) { return findings(dialect).empty(); });
}

void ModuleState::require_directive(NodeId directive, spec::Place place, Location where) {
  require_clean(
      [&](Dialect dialect, Report& report) {
        check_directive(writer.node(directive), place, dialect, report);
      },
      where);
}

void ModuleState::add_to_header(NodeId directive) {
  writer.insert_after(module.root().id(), header_end_, directive);
  header_end_ = directive;
}

void ModuleState::add_statement(NodeId statement) {
  const NodeId after = last_statement_ == NodeId::none ? header_end_ : last_statement_;
  writer.insert_after(module.root().id(), after, statement);
  last_statement_ = statement;
  if (written_version_ != dialect_.version) {
    written_version_ = dialect_.version;
    writer.tree().set_text(version_token_, static_cast<std::uint8_t>(Kind::real),
                           to_string(written_version_));
  }
}

int ModuleState::file_number(std::string_view path) {
  const auto index = static_cast<std::size_t>(std::ranges::find(files_, path) - files_.begin());
  const int number = static_cast<int>(index) + 1;
  if (index == files_.size()) {
    files_.emplace_back(path);
    add_to_header(writer.group(Kind::directive,
                               {writer.word(".file"), writer.integer(number),
                                writer.token(Kind::string, '"' + printable_path(path) + '"')}));
  }
  return number;
}

void ModuleState::require_new(std::string_view name, Location where) const {
  require_identifier(name, where);
  if (!names.is_free(name)) {
    throw Error(FindingKind::name, fmt::format("the module already has something named '{}'", name),
                where);
  }
}

Function ModuleState::add_function(const FunctionInfo& function, Location where) {
  if (function.linkage == Linkage::common ||
      (function.is_defined && function.linkage == Linkage::external)) {
    throw Error(
        FindingKind::declaration,
        "a function cannot have common linkage, and a function with a body cannot be external",
        where);
  }
  const auto known = function_indices_.find(function.name);
  if (known == function_indices_.end() || functions_[known->second].is_defined) {
    require_new(function.name, where);
    const auto index = static_cast<std::uint32_t>(functions_.size());
    function_indices_[names.claim(function.name)] = index;
    functions_.push_back(function);
    return {{owner, index}};
  }
  FunctionInfo& declared = functions_[known->second];
  if (declared.prototype != function.prototype ||
      (declared.linkage != function.linkage && function.linkage != Linkage::internal) ||
      (declared.linkage == Linkage::external && function.is_defined)) {
    throw Error(FindingKind::declaration,
                fmt::format("'{}' was already declared with different parameters or linkage",
                            function.name),
                where);
  }
  declared.is_defined = function.is_defined;
  return {{owner, known->second}};
}

std::optional<Function> ModuleState::function_named(std::string_view name) const {
  const auto known = function_indices_.find(name);
  return known == function_indices_.end() ? std::nullopt
                                          : std::optional(Function{{owner, known->second}});
}

void ModuleState::add_alias(Function declared, Function defined, Location where) {
  const FunctionInfo& alias = info(declared, where);
  const FunctionInfo& original = info(defined, where);
  if (alias.is_defined || alias.prototype != original.prototype) {
    throw Error(FindingKind::declaration,
                "an alias must have no body, and must have the same prototype as the function that "
                "it refers to",
                where);
  }
  const NodeId directive = writer.group(
      Kind::directive, {writer.word(".alias"), writer.name(alias.name), writer.symbol(","),
                        writer.name(original.name), writer.symbol(";")});
  require_directive(directive, spec::Place::module, where);
  functions_[declared.id.index].is_defined = true;
  add_statement(directive);
}

const VariableInfo& ModuleState::info(Variable variable, Location where) const {
  require_own(variable.id, owner, variables_.size(), "variable", where);
  return variables_[variable.id.index];
}

const FunctionInfo& ModuleState::info(Function function, Location where) const {
  require_own(function.id, owner, functions_.size(), "function", where);
  return functions_[function.id.index];
}

}  // namespace warpsmith::ptx
