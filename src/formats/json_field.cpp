#include "formats/json_field.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <set>
#include <sstream>
#include <tuple>
#include <utility>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "runtime/binding/number.hpp"
#include "support/bits.hpp"
#include "support/encoding.hpp"
#include "support/host/file_updates.hpp"
#include "support/host/memory_limits.hpp"
#include "support/host/stored_file.hpp"
#include "support/register_types.hpp"
#include "warpsmith/support/files.hpp"
#include "warpsmith/support/host_memory.hpp"
#include "warpsmith/support/syntax_tree.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith {
namespace {

using Json = nlohmann::json;

constexpr int max_depth = 32;

// The parser silently keeps the last of two equal keys, and copies values recursively, so the text
// is checked first. This pass discards every value, because keeping them takes quadratic time when
// the parser has a callback.
void check_syntax(const SyntaxTree& file, FindingKind kind) {
  using Event = Json::parse_event_t;
  std::istringstream stream{std::string(file.source())};
  const auto refuse = [&](FindingKind fault_kind, const std::string& message) {
    const std::streamoff read = stream.rdbuf()->pubseekoff(0, std::ios::cur, std::ios::in);
    throw Error(file.diagnose_offset(std::max<std::streamoff>(read, 1) - 1, fault_kind, message));
  };
  std::array<std::set<std::string>, max_depth + 1> keys_at_depth;
  const auto watch = [&](int depth, Event event, const Json& parsed) {
    const bool opens = event == Event::object_start || event == Event::array_start;
    if (opens && depth == max_depth) {
      refuse(FindingKind::limit, fmt::format("it nests deeper than {} levels", max_depth));
    } else if (opens) {
      keys_at_depth.at(depth + 1).clear();
    } else if (event == Event::key && !keys_at_depth.at(depth).insert(parsed).second) {
      refuse(kind, fmt::format("the key {} appears twice", parsed.dump()));
    }
    return event != Event::object_end && event != Event::array_end && event != Event::value;
  };
  try {
    std::ignore = Json::parse(stream, watch);
  } catch (const Json::exception& error) {
    // "[json.exception.parse_error.101] parse error at line 2, column 5: syntax error ..."
    std::string_view what = error.what();
    std::string_view reason = cut(what, "] ");
    refuse(kind, fmt::format("not JSON: {}", contains(reason, ':') ? cut(reason, ": ") : reason));
  }
}

}  // namespace

Field::Field(const Json& value, std::string path) : value_(&value), path_(std::move(path)) {}

void Field::fail(const std::string& problem) const {
  throw Error(FindingKind::json, fmt::format("{} {}", path_.empty() ? "the file" : path_, problem));
}

void Field::require(bool holds, std::string_view wanted) const {
  if (!holds) {
    fail(fmt::format(
        "must be {}, but is {}", wanted,
        value_->is_structured() ? "this " + std::string(value_->type_name()) : value_->dump()));
  }
}

const Json& Field::object() const {
  require(value_->is_object(), "an object");
  return *value_;
}

bool Field::has(const std::string& key) const {
  return object().contains(key);
}

Field Field::operator[](const std::string& key) const {
  if (!has(key)) {
    fail(fmt::format("needs \"{}\"", key));
  }
  return {value_->at(key), path_.empty() ? key : path_ + "." + key};
}

std::vector<std::string> Field::keys() const {
  std::vector<std::string> names;
  for (const auto& item : object().items()) {
    names.push_back(item.key());
  }
  return names;
}

void Field::allow_keys(const std::vector<std::string>& allowed) const {
  for (const std::string& key : keys()) {
    if (!contains(allowed, key)) {
      fail(fmt::format("has the unknown key \"{}\"{}", key, suggestion(key, allowed)));
    }
  }
}

void Field::require_version(std::uint64_t newest) const {
  const std::uint64_t stated = has("version") ? (*this)["version"].integer(u32) : 1;
  if (stated < 1 || stated > newest) {
    fail(fmt::format("has format version {}, but this release reads only {}", stated,
                     versions_from(1, newest)));
  }
}

std::vector<Field> Field::elements() const {
  require(value_->is_array(), "a list");
  std::vector<Field> fields;
  fields.reserve(value_->size());
  for (std::size_t i = 0; i < value_->size(); ++i) {
    fields.emplace_back(value_->at(i), fmt::format("{}[{}]", path_, i));
  }
  return fields;
}

std::vector<Field> Field::elements_of(const std::string& key) const {
  return has(key) ? (*this)[key].elements() : std::vector<Field>();
}

bool Field::is_text() const {
  return value_->is_string();
}

std::string Field::text() const {
  require(is_text(), "a string");
  return value_->get<std::string>();
}

std::size_t Field::choice(const std::vector<std::string>& choices) const {
  const auto found = std::ranges::find(choices, text());
  require(found != choices.end(), one_of(choices));
  return static_cast<std::size_t>(found - choices.begin());
}

bool Field::boolean() const {
  require(value_->is_boolean(), "true or false");
  return value_->get<bool>();
}

double Field::real() const {
  require(value_->is_number(), "a number");
  const auto value = value_->get<double>();
  // Only a number with a minus sign is parsed as signed. Restore the sign, which the integer -0
  // loses.
  return value_->type() == Json::value_t::number_integer ? -std::abs(value) : value;
}

std::uint64_t Field::float_bits(Type type) const {
  using Limits = std::numeric_limits<double>;
  if (is_text()) {
    constexpr std::array values = {Limits::infinity(), -Limits::infinity(), Limits::quiet_NaN()};
    const std::vector<std::string> names = {"inf", "-inf", "nan"};
    require(contains(names, text()), R"(a number, "inf", "-inf" or "nan")");
    return encode_float(type, values.at(choice(names)));
  }
  const std::optional<std::uint64_t> bits = number_bits(real(), type);
  require(bits.has_value(), fmt::format("a number in the range of {}", to_string(type)));
  return bits.value();
}

std::uint64_t Field::integer(Type type) const {
  // A script may write 3.0 for 3. From 2^53 on, such a number may have been rounded.
  const bool is_whole =
      value_->is_number_integer() ||
      (value_->is_number() && std::abs(real()) < 0x1p53 && std::trunc(real()) == real());
  const auto bits = is_whole ? value_->get<std::int64_t>() : 0;
  const bool is_negative = bits < 0 && !value_->is_number_unsigned();
  const bool keeps_sign = is_signed(type) ? (bits < 0) == is_negative
                                          : !is_negative && (bits >= 0 || size_of(type) == 8);
  require(is_whole && keeps_sign && fits_in(bits, type),
          fmt::format("an integer that fits in {}", to_string(type)));
  return static_cast<std::uint64_t>(bits);
}

Type Field::type() const {
  const std::optional<Type> named = type_named(text());
  require(named && size_of(*named) >= 1 && size_of(*named) <= 8, "a type, such as u32 or bf16");
  return named.value_or(u8);
}

Type Field::element_type() const {
  const std::optional<Type> named = element_type_named(text());
  return named && size_of(*named) == 1 ? *named : type();
}

Dim3 Field::dim3() const {
  const std::vector<Field> sizes = elements();
  if (sizes.empty() || sizes.size() > 3) {
    fail("must have one to three sizes");
  }
  const auto size = [&](std::size_t i) {
    return i < sizes.size() ? static_cast<std::uint32_t>(sizes[i].integer(u32)) : 1;
  };
  return {size(0), size(1), size(2)};
}

Swizzle Field::swizzle() const {
  const std::vector all = {Swizzle::none, Swizzle::bytes32, Swizzle::bytes64, Swizzle::bytes128};
  std::vector<std::string> names(all.size());
  std::ranges::transform(all, names.begin(), json_name);
  return all.at(choice(names));
}

std::string json_name(Swizzle swizzle) {
  return swizzle == Swizzle::none ? "none" : fmt::format("{}B", static_cast<int>(swizzle));
}

void read_json(std::string_view text, const std::string& name, FindingKind kind,
               const std::function<void(const Field&)>& read) {
  require_file_size(text.size(), name, max_json_bytes);
  require_not_utf16(text, name);
  check_syntax(SyntaxTree(name, std::string(text)), kind);
  try {
    within_memory("read it", name, [&] { read(Field(Json::parse(text), "")); });
  } catch (const Error& error) {
    const Diagnostic& fault = error.diagnostic();
    throw Error(Diagnostic{fault.kind == FindingKind::limit ? fault.kind : kind, fault.message,
                           fault.file.empty() ? name : fault.file});
  }
}

}  // namespace warpsmith
