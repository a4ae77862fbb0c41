#include "runtime/json_field.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "support/bits.hpp"
#include "support/text.hpp"
#include "warpsmith/support/syntax_tree.hpp"

namespace warpsmith {
namespace {

using Json = nlohmann::json;

// The parser would let the last of two equal keys win in silence.
Json parse_json(const SyntaxTree& file, const std::string& kind) {
  require_not_utf16(file.source(), file.name());
  std::vector<std::vector<std::string>> open_objects;
  const auto watch_keys = [&](int /*depth*/, Json::parse_event_t event, const Json& parsed) {
    if (event == Json::parse_event_t::object_start) {
      open_objects.emplace_back();
    } else if (event == Json::parse_event_t::object_end) {
      open_objects.pop_back();
    } else if (event == Json::parse_event_t::key) {
      std::vector<std::string>& keys = open_objects.back();
      if (contains(keys, parsed.get<std::string>())) {
        throw Error(
            Diagnostic{kind, fmt::format("the key {} appears twice", parsed.dump()), file.name()});
      }
      keys.push_back(parsed.get<std::string>());
    }
    return true;
  };
  try {
    return Json::parse(file.source(), watch_keys);
  } catch (const Json::parse_error& error) {
    const std::string what = error.what();
    const std::size_t offset =
        std::min(std::max<std::size_t>(error.byte, 1) - 1, file.source().size());
    throw Error(file.diagnose_offset(offset, kind, "not JSON" + what.substr(what.find(": "))));
  } catch (const Json::exception& error) {
    throw Error(Diagnostic{kind, error.what(), file.name()});
  }
}

}  // namespace

Field::Field(const Json& value, std::string path) : value_(&value), path_(std::move(path)) {}

void Field::fail(const std::string& problem) const {
  throw Error("json", fmt::format("{} {}", path_.empty() ? "the file" : path_, problem));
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

void Field::require_version(std::uint64_t version) const {
  const std::uint64_t stated = has("version") ? (*this)["version"].integer(u32) : 1;
  if (stated != version) {
    fail(fmt::format("has format version {}, but this release reads only version {}", stated,
                     version));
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
  return value_->get<double>();
}

std::uint64_t Field::integer(Type type) const {
  const bool is_negative = value_->is_number_integer() && !value_->is_number_unsigned();
  const auto bits = value_->is_number_integer() ? value_->get<std::int64_t>() : 0;
  const bool keeps_sign = is_signed(type) ? (bits < 0) == is_negative
                                          : !is_negative && (bits >= 0 || size_of(type) == 8);
  require(value_->is_number_integer() && keeps_sign && fits_in(bits, type),
          fmt::format("an integer that fits in {}", to_string(type)));
  return static_cast<std::uint64_t>(bits);
}

Type Field::type() const {
  const std::optional<Type> named = type_named(text());
  require(named && size_of(*named) >= 1 && size_of(*named) <= 8, "a type, such as u32 or bf16");
  return named.value_or(u8);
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

void read_json(std::string text, const std::string& name, const std::string& kind,
               const std::function<void(const Field&)>& read) {
  const Json json = parse_json(SyntaxTree(name, std::move(text)), kind);
  try {
    read(Field(json, ""));
  } catch (const Error& error) {
    throw Error(Diagnostic{kind, error.diagnostic().message, name});
  }
}

}  // namespace warpsmith
