#include "amdgcn/ir/registers.hpp"

#include <algorithm>
#include <array>
#include <span>

#include <fmt/core.h>

namespace warpsmith::amdgcn {
namespace {

struct Named {
  std::string_view name;
  Registers registers;
};

constexpr Registers one(int number) {
  return {File::scalar, number, 1};
}

constexpr Registers pair(int first) {
  return {File::scalar, first, 2};
}

// If a register has two spellings, the first is the one that is printed.
constexpr std::array<Named, 5> banks = {{{"v", {File::vgpr, 0, 256}},
                                         {"s", {File::scalar, 0, scalar::flat_scratch}},
                                         {"a", {File::agpr, 0, 256}},
                                         {"acc", {File::agpr, 0, 256}},
                                         {"ttmp", {File::scalar, scalar::ttmp, 16}}}};

constexpr std::array<Named, 14> specials = {{{"vcc", pair(scalar::vcc)},
                                             {"vcc_lo", one(scalar::vcc)},
                                             {"vcc_hi", one(scalar::vcc + 1)},
                                             {"exec", pair(scalar::exec)},
                                             {"exec_lo", one(scalar::exec)},
                                             {"exec_hi", one(scalar::exec + 1)},
                                             {"m0", one(scalar::m0)},
                                             {"null", one(scalar::null)},
                                             {"flat_scratch", pair(scalar::flat_scratch)},
                                             {"flat_scratch_lo", one(scalar::flat_scratch)},
                                             {"flat_scratch_hi", one(scalar::flat_scratch + 1)},
                                             {"xnack_mask", pair(scalar::xnack_mask)},
                                             {"xnack_mask_lo", one(scalar::xnack_mask)},
                                             {"xnack_mask_hi", one(scalar::xnack_mask + 1)}}};

// These may also be written with `src_` before them.
constexpr std::array<Named, 9> sources = {
    {{"shared_base", one(scalar::shared_base)},
     {"shared_limit", one(scalar::shared_base + 1)},
     {"private_base", one(scalar::shared_base + 2)},
     {"private_limit", one(scalar::shared_base + 3)},
     {"pops_exiting_wave_id", one(scalar::pops_exiting_wave_id)},
     {"vccz", one(scalar::vccz)},
     {"execz", one(scalar::execz)},
     {"scc", one(scalar::scc)},
     {"lds_direct", one(scalar::lds_direct)}}};

std::optional<Registers> find_in(std::span<const Named> table, std::string_view name) {
  const auto found = std::ranges::find(table, name, &Named::name);
  return found == table.end() ? std::nullopt : std::optional(found->registers);
}

}  // namespace

std::optional<Registers> bank_named(std::string_view prefix) {
  return find_in(banks, prefix);
}

std::optional<Registers> special_named(std::string_view name) {
  const std::optional<Registers> special = find_in(specials, name);
  return special ? special : find_in(sources, name.starts_with("src_") ? name.substr(4) : name);
}

std::string to_string(const Registers& registers) {
  for (const std::span<const Named> table :
       {std::span<const Named>(specials), std::span<const Named>(sources)}) {
    const auto found = std::ranges::find(table, registers, &Named::registers);
    if (found != table.end()) {
      return std::string(found->name);
    }
  }
  const auto* bank = std::ranges::find_if(
      banks, [&](const Named& named) { return named.registers.overlaps(registers); });
  const std::string_view prefix = bank == banks.end() ? "s" : bank->name;
  const int first = registers.first - (bank == banks.end() ? 0 : bank->registers.first);
  return registers.count == 1
             ? fmt::format("{}{}", prefix, first)
             : fmt::format("{}[{}:{}]", prefix, first, first + registers.count - 1);
}

}  // namespace warpsmith::amdgcn
