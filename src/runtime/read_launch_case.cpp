#include <algorithm>
#include <limits>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "runtime/launch_case.hpp"
#include "support/bits.hpp"
#include "support/text.hpp"
#include "warpsmith/support/syntax_tree.hpp"

namespace warpsmith {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::json;

constexpr std::uint64_t format_version = 1;

// A JSON value that knows where it is, so that every complaint can name it.
class Field {
 public:
  Field(const Json& value, std::string path) : value_(&value), path_(std::move(path)) {}

  [[noreturn]] void fail(const std::string& problem) const {
    throw Error("case", fmt::format("{} {}", path_.empty() ? "the file" : path_, problem));
  }

  bool has(const std::string& key) const { return object().contains(key); }

  Field operator[](const std::string& key) const {
    if (!has(key)) {
      fail(fmt::format("needs \"{}\"", key));
    }
    return {value_->at(key), path_.empty() ? key : path_ + "." + key};
  }

  std::vector<std::string> keys() const {
    std::vector<std::string> names;
    for (const auto& item : object().items()) {
      names.push_back(item.key());
    }
    return names;
  }

  void allow_keys(const std::vector<std::string>& allowed) const {
    for (const std::string& key : keys()) {
      if (std::ranges::find(allowed, key) == allowed.end()) {
        fail(fmt::format("has the unknown key \"{}\"{}", key, suggestion(key, allowed)));
      }
    }
  }

  std::vector<Field> elements() const {
    require(value_->is_array(), "a list");
    std::vector<Field> fields;
    fields.reserve(value_->size());
    for (std::size_t i = 0; i < value_->size(); ++i) {
      fields.emplace_back(value_->at(i), fmt::format("{}[{}]", path_, i));
    }
    return fields;
  }

  std::string text() const {
    require(value_->is_string(), "a string");
    return value_->get<std::string>();
  }

  std::size_t choice(const std::vector<std::string>& choices) const {
    const auto found = std::ranges::find(choices, text());
    require(found != choices.end(), one_of(choices));
    return static_cast<std::size_t>(found - choices.begin());
  }

  Type type() const {
    const std::optional<Type> named = type_named(text());
    require(named && size_of(*named) >= 1 && size_of(*named) <= 8, "a type, such as u32 or bf16");
    return named.value_or(u8);
  }

  double real() const {
    require(value_->is_number(), "a number");
    return value_->get<double>();
  }

  std::uint64_t integer(Type type) const {
    const bool is_negative = value_->is_number_integer() && !value_->is_number_unsigned();
    const auto bits = value_->is_number_integer() ? value_->get<std::int64_t>() : 0;
    const bool keeps_sign = is_signed(type) ? (bits < 0) == is_negative
                                            : !is_negative && (bits >= 0 || size_of(type) == 8);
    require(value_->is_number_integer() && keeps_sign && fits_in(bits, type),
            fmt::format("an integer that fits in {}", to_string(type)));
    return static_cast<std::uint64_t>(bits);
  }

  void require(bool holds, std::string_view wanted) const {
    if (!holds) {
      fail(fmt::format(
          "must be {}, but is {}", wanted,
          value_->is_structured() ? "this " + std::string(value_->type_name()) : value_->dump()));
    }
  }

 private:
  const Json& object() const {
    require(value_->is_object(), "an object");
    return *value_;
  }

  const Json* value_;
  std::string path_;
};

Dim3 read_dim3(const Field& field) {
  const std::vector<Field> elements = field.elements();
  if (elements.empty() || elements.size() > 3) {
    field.fail("must have one to three sizes");
  }
  const auto size = [&](std::size_t i) {
    return i < elements.size() ? static_cast<std::uint32_t>(elements[i].integer(u32)) : 1;
  };
  return {size(0), size(1), size(2)};
}

// A case that names a file which it lacks is at fault itself: the machine is not.
std::string read_named_file(const Field& name, const fs::path& folder) {
  try {
    return read_file(folder / name.text());
  } catch (const Unavailable& error) {
    name.fail("names a file that is not there: " + error.diagnostic().message);
  }
}

Expectation read_expectation(const Field& field, const fs::path& folder, std::size_t size) {
  Expectation expectation = {read_named_file(field["expect"], folder), {}};
  if (expectation.bytes.size() != size) {
    field.fail(fmt::format("has {} bytes, but its \"expect\" file has {}", size,
                           expectation.bytes.size()));
  }
  expectation.rtol = field.has("rtol") ? field["rtol"].real() : 0;
  expectation.atol = field.has("atol") ? field["atol"].real() : 0;
  if (expectation.rtol < 0 || expectation.atol < 0) {
    field.fail("has a negative tolerance");
  }
  const bool is_approximate = expectation.rtol != 0 || expectation.atol != 0;
  if (is_approximate) {
    field["dtype"].choice({"f16", "bf16", "f32", "f64"});
  }
  if (field.has("dtype")) {
    const Type dtype = field["dtype"].type();
    if (size % size_of(dtype) != 0) {
      field.fail(
          fmt::format("has {} bytes, which is not a whole number of {}", size, to_string(dtype)));
    }
    expectation.dtype = dtype;
  }
  return expectation;
}

CaseBuffer read_buffer(const Field& field, const fs::path& folder) {
  field.allow_keys({"file", "bytes", "fill", "expect", "dtype", "rtol", "atol"});
  CaseBuffer buffer;
  if (field.has("file")) {
    buffer.content = read_named_file(field["file"], folder);
    buffer.size = buffer.content->size();
    if (field.has("fill") || (field.has("bytes") && field["bytes"].integer(u64) != buffer.size)) {
      field.fail(R"(starts as its "file", so it cannot also have "fill" or another size)");
    }
  } else {
    buffer.size = field["bytes"].integer(u64);
    buffer.fill = static_cast<std::byte>(field.has("fill") ? field["fill"].integer(u8) : 0);
  }
  if (field.has("expect")) {
    buffer.expectation = read_expectation(field, folder, buffer.size);
  }
  return buffer;
}

std::string buffer_name(const Field& field, const LaunchCase& launch) {
  if (!launch.buffers.contains(field.text())) {
    field.fail(fmt::format(R"(names "{}", which is not among the "buffers")", field.text()));
  }
  return field.text();
}

LaunchCase::MapArgument read_tensor_map(const Field& field, const LaunchCase& launch) {
  field.allow_keys({"buffer", "dtype", "dims", "strides", "box", "swizzle", "oob"});
  const std::vector<Field> dims = field["dims"].elements();
  const std::vector<Field> box = field["box"].elements();
  const std::vector<Field> strides =
      field.has("strides") ? field["strides"].elements() : std::vector<Field>();
  if (dims.size() > TensorMapSpec::max_rank || box.size() != dims.size() ||
      strides.size() + 1 != dims.size()) {
    field.fail(R"(needs 1 to 5 "dims", as many sizes in "box", and one fewer "strides")");
  }
  TensorMapSpec spec = {.dtype = field["dtype"].type(), .rank = static_cast<int>(dims.size())};
  for (std::size_t i = 0; i < dims.size(); ++i) {
    spec.dims.at(i) = dims[i].integer(u64);
    spec.box.at(i) = static_cast<std::uint32_t>(box[i].integer(u32));
    if (i > 0) {
      spec.strides.at(i - 1) = strides[i - 1].integer(u64);
    }
  }
  if (field.has("swizzle")) {
    constexpr std::array swizzles = {Swizzle::none, Swizzle::bytes32, Swizzle::bytes64,
                                     Swizzle::bytes128};
    spec.swizzle = swizzles.at(field["swizzle"].choice({"none", "32B", "64B", "128B"}));
  }
  if (field.has("oob")) {
    spec.fill = static_cast<OutOfBoundsFill>(field["oob"].choice({"zero", "nan"}));
  }
  return {buffer_name(field["buffer"], launch), spec};
}

LaunchCase::Argument read_argument(const Field& field, const LaunchCase& launch) {
  field.allow_keys({"buffer", "tensor_map", "u8", "s8", "u16", "s16", "u32", "s32", "u64", "s64",
                    "f16", "bf16", "f32", "f64"});
  if (field.keys().size() != 1) {
    field.fail(R"(must have exactly one key, as in {"u32": 5})");
  }
  const std::string key = field.keys()[0];
  if (const std::optional<Type> type = type_named(key)) {
    return LaunchCase::ScalarArgument{*type, is_float(*type)
                                                 ? encode_float(*type, field[key].real())
                                                 : field[key].integer(*type)};
  }
  if (key == "buffer") {
    return LaunchCase::BufferArgument{buffer_name(field[key], launch)};
  }
  return read_tensor_map(field[key], launch);
}

void read_launch(const Field& root, LaunchCase& launch) {
  if (root.has("version") && root["version"].integer(u32) != format_version) {
    root.fail(fmt::format("has format version {}, but this release reads only version {}",
                          root["version"].integer(u32), format_version));
  }
  root.allow_keys(
      {"version", "kernel", "grid", "block", "cluster", "shared_bytes", "buffers", "args"});
  launch.kernel = root["kernel"].text();
  launch.config.grid = read_dim3(root["grid"]);
  launch.config.block = read_dim3(root["block"]);
  if (root.has("cluster")) {
    launch.config.cluster = read_dim3(root["cluster"]);
  }
  if (root.has("shared_bytes")) {
    launch.config.shared_bytes = static_cast<std::uint32_t>(root["shared_bytes"].integer(u32));
  }
  for (const std::string& name : root["buffers"].keys()) {
    launch.buffers[name] = read_buffer(root["buffers"][name], launch.launch_path.parent_path());
  }
  for (const Field& argument : root["args"].elements()) {
    launch.arguments.push_back(read_argument(argument, launch));
  }
}

// The parser would let the last of two equal keys win in silence.
Json parse_json(const fs::path& path) {
  const SyntaxTree file(path.string(), read_file(path));
  require_not_utf16(file.source(), file.name());
  std::vector<std::vector<std::string>> open_objects;
  const auto watch_keys = [&](int /*depth*/, Json::parse_event_t event, const Json& parsed) {
    if (event == Json::parse_event_t::object_start) {
      open_objects.emplace_back();
    } else if (event == Json::parse_event_t::object_end) {
      open_objects.pop_back();
    } else if (event == Json::parse_event_t::key) {
      std::vector<std::string>& keys = open_objects.back();
      if (std::ranges::find(keys, parsed.get<std::string>()) != keys.end()) {
        throw Error(Diagnostic{"case", fmt::format("the key {} appears twice", parsed.dump()),
                               file.name()});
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
    throw Error(file.diagnose_offset(offset, "case", "not JSON" + what.substr(what.find(": "))));
  } catch (const Json::exception& error) {
    throw Error(Diagnostic{"case", error.what(), file.name()});
  }
}

}  // namespace

LaunchCase read_launch_case(const fs::path& path) {
  LaunchCase launch;
  launch.launch_path = fs::is_directory(path) ? path / "launch.json" : path;
  launch.kernel_path = launch.launch_path.parent_path() / "kernel.ptx";
  const Json json = parse_json(launch.launch_path);
  try {
    read_launch(Field(json, ""), launch);
  } catch (const Error& error) {
    throw Error(Diagnostic{"case", error.diagnostic().message, launch.launch_path.string()});
  }
  if (!fs::exists(launch.kernel_path)) {
    throw Error(
        Diagnostic{"case", "there is no kernel.ptx beside it", launch.launch_path.string()});
  }
  launch.text = read_file(launch.kernel_path);
  return launch;
}

}  // namespace warpsmith
