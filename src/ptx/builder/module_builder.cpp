#include <algorithm>

#include <fmt/core.h>

#include "ptx/builder/state.hpp"

namespace warpsmith::ptx {
namespace {

Dialect dialect_for(std::string_view target_name, const ModuleOptions& options, Location where) {
  const Target target(target_name, where);
  const Version version = options.version.value_or(std::max(Version{8, 7}, target.first_version()));
  const auto known = spec::tables.versions;
  if (std::ranges::find(known, version) == known.end() || version < target.first_version()) {
    throw Error(
        "version",
        fmt::format("there is no PTX {} for {}; its versions run from {} to {}", to_string(version),
                    target.name(), to_string(target.first_version()), to_string(known.back())),
        where);
  }
  return {target, version};
}

// A PTX string has no escapes, and ptxas refuses a file with any character outside ASCII.
std::string quoted_path(std::string_view path) {
  std::string text(path);
  std::ranges::replace_if(text, [](char c) { return c < ' ' || c > '~' || c == '"'; }, '?');
  return '"' + text + '"';
}

}  // namespace

ModuleState::ModuleState(Dialect dialect, bool line_info)
    : dialect(dialect),
      line_info(line_info),
      module(IrWriter::empty_module("<built>")),
      writer(module) {
  const auto add_directive = [&](std::string_view name, NodeId argument) {
    add_to_header(writer.group(Kind::directive, {writer.word(name), argument}));
  };
  add_directive(".version", writer.token(Kind::real, to_string(dialect.version)));
  add_directive(".target", writer.name(dialect.target.name()));
  add_directive(".address_size", writer.integer(64));
}

void ModuleState::add_to_header(NodeId directive) {
  writer.insert_after(module.root().id(), header_end_, directive);
  header_end_ = directive;
}

void ModuleState::add_statement(NodeId statement) {
  const NodeId after = last_statement_ == NodeId::none ? header_end_ : last_statement_;
  writer.insert_after(module.root().id(), after, statement);
  last_statement_ = statement;
}

int ModuleState::file_number(std::string_view path) {
  const auto index = static_cast<std::size_t>(std::ranges::find(files_, path) - files_.begin());
  const int number = static_cast<int>(index) + 1;
  if (index == files_.size()) {
    files_.emplace_back(path);
    add_to_header(writer.group(Kind::directive, {writer.word(".file"), writer.integer(number),
                                                 writer.token(Kind::string, quoted_path(path))}));
  }
  return number;
}

ModuleBuilder::ModuleBuilder(std::string_view target, const ModuleOptions& options, Location where)
    : state_(
          std::make_unique<ModuleState>(dialect_for(target, options, where), options.line_info)) {}

ModuleBuilder::ModuleBuilder(ModuleBuilder&& other) noexcept = default;
ModuleBuilder& ModuleBuilder::operator=(ModuleBuilder&& other) noexcept = default;
ModuleBuilder::~ModuleBuilder() = default;

BuiltKernel ModuleBuilder::kernel(std::string_view name, const std::function<void(Builder&)>& body,
                                  Location where) {
  require_identifier(name, where);
  if (!state_->names.is_free(name)) {
    throw Error("name", fmt::format("the module already has something named '{}'", name), where);
  }
  KernelState kernel(*state_, name);
  Builder builder(kernel);
  body(builder);
  return kernel.finish();
}

const Module& ModuleBuilder::ir() const {
  return state_->module;
}

}  // namespace warpsmith::ptx
