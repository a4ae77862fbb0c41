#include "sanitize/report/settings.hpp"

#include <cstdlib>

#include "sanitize/report/fields.hpp"

namespace warpsmith::sanitize {

Settings Settings::from_environment() {
  Settings settings;
  const char* value = std::getenv(settings_variable);
  if (value == nullptr) {
    return settings;
  }
  FieldReader fields(value);
  settings.cpu.target = fields.text();
  settings.cpu.seed = fields.number();
  settings.cpu.instruction_budget = fields.number();
  settings.cpu.threads = static_cast<unsigned>(fields.number());
  settings.kernel_pattern = fields.text();
  settings.allowed = fields.list();
  settings.denied = fields.list();
  settings.log_path = fields.text();
  return settings;
}

std::string Settings::encoded() const {
  FieldWriter fields;
  fields.text(cpu.target).number(cpu.seed).number(cpu.instruction_budget).number(cpu.threads);
  fields.text(kernel_pattern).list(allowed).list(denied).text(log_path);
  return fields.bytes();
}

}  // namespace warpsmith::sanitize
