#include <algorithm>

#include <fmt/core.h>

#include "ptx/builder/state.hpp"

namespace warpsmith::ptx {
namespace {

Dialect dialect_for(std::string_view target_name, const ModuleOptions& options, Location where) {
  const Target target(GpuVendor::nvidia, target_name, where);
  const Version least =
      std::max(target.first_version(), spec::find_directive(".address_size")->gate.version);
  const Version version = options.version.value_or(least);
  const auto known = spec::tables.versions;
  const bool is_allowed = std::ranges::find(known, version) != known.end() ||
                          (!options.is_strict && version > known.back());
  if (!is_allowed || version < target.first_version()) {
    throw Error(
        FindingKind::version,
        fmt::format("there is no PTX {} for {}; its versions run from {} to {}", to_string(version),
                    target.name(), to_string(target.first_version()), to_string(known.back())),
        where);
  }
  if (options.debug.wait_limit.count() < 0) {
    throw Error(FindingKind::argument, "a wait limit cannot be negative; 0 turns it off", where);
  }
  return {target, version};
}

BuiltKernel build_function(ModuleState& module, Heading heading, const ModuleBuilder::Body& body,
                           Location where) {
  require_identifier(heading.name, where);
  const Version before = module.dialect().version;
  FunctionState function(module, heading);
  try {
    function.run(body);
    return function.finish(where);
  } catch (...) {
    module.lower_version(before);
    throw;
  }
}

}  // namespace

ModuleBuilder::ModuleBuilder(std::string_view target, const ModuleOptions& options, Location where)
    : state_(std::make_unique<ModuleState>(dialect_for(target, options, where), options)) {}

ModuleBuilder::ModuleBuilder(ModuleBuilder&& other) noexcept = default;
ModuleBuilder& ModuleBuilder::operator=(ModuleBuilder&& other) noexcept = default;
ModuleBuilder::~ModuleBuilder() = default;

BuiltKernel ModuleBuilder::kernel(std::string_view name, const Body& body, Linkage linkage,
                                  Location where) {
  return build_function(*state_, {".entry", name, linkage, true}, body, where);
}

Function ModuleBuilder::function(std::string_view name, const Body& body, Linkage linkage,
                                 Location where) {
  return build_function(*state_, {".func", name, linkage, true}, body, where).function;
}

Function ModuleBuilder::declare_function(std::string_view name, const Body& heading,
                                         Linkage linkage, Location where) {
  return build_function(*state_, {".func", name, linkage, false}, heading, where).function;
}

Function ModuleBuilder::declare_kernel(std::string_view name, const Body& heading, Linkage linkage,
                                       Location where) {
  return build_function(*state_, {".entry", name, linkage, false}, heading, where).function;
}

void ModuleBuilder::alias(Function declared, Function defined, Location where) {
  state_->add_alias(declared, defined, where);
}

Variable ModuleBuilder::variable(Space space, const Declaration& declaration, Location where) {
  return state_->add_variable(space, declaration, where);
}

Variable ModuleBuilder::opaque(Opaque type, std::string_view name, Linkage linkage,
                               Location where) {
  return state_->add_opaque(type, name, linkage, where);
}

void ModuleBuilder::pragma(std::string_view text, Location where) {
  require_string(text, where);
  const NodeId pragma = state_->writer.pragma(text);
  state_->require_directive(pragma, spec::Place::module, where);
  state_->add_statement(pragma);
}

const Module& ModuleBuilder::ir() const {
  return state_->module;
}

Program build_program(const std::string& name, std::string_view target,
                      const ModuleBuilder::Body& body, Location where) {
  return build_program(name, target, body, ModuleOptions(), where);
}

Program build_program(const std::string& name, std::string_view target,
                      const ModuleBuilder::Body& body, const ModuleOptions& options,
                      Location where) {
  ModuleBuilder module(target, options, where);
  BuiltKernel built = module.kernel(name, body, Linkage::visible, where);
  return {emit(module.ir()), name, std::move(built.signature)};
}

}  // namespace warpsmith::ptx
