#include <algorithm>

#include <fmt/core.h>

#include "formats/json_field.hpp"
#include "formats/launch_case.hpp"
#include "support/bits.hpp"
#include "support/register_types.hpp"
#include "warpsmith/support/files.hpp"
#include "warpsmith/support/host_memory.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith {
namespace {

namespace fs = std::filesystem;

constexpr std::uint64_t format_version = 1;

// A case may have been copied through a case-insensitive file system.
std::vector<fs::path> files_named(const fs::path& folder, const std::vector<std::string>& names) {
  std::vector<fs::path> found;
  std::error_code error;
  for (fs::directory_iterator file(folder.empty() ? "." : folder, error);
       file != fs::directory_iterator(); file.increment(error)) {
    if (contains(names, lower_case(file->path().filename().string()))) {
      found.push_back(folder / file->path().filename());
    }
  }
  if (error) {
    throw Unavailable(fmt::format("cannot read '{}': {}", folder.string(), error.message()));
  }
  std::ranges::sort(found);
  return found;
}

fs::path only_file_named(const fs::path& folder, const std::vector<std::string>& names) {
  const std::vector<fs::path> found = files_named(folder, names);
  if (found.size() == 1) {
    return found[0];
  }
  throw Error(Diagnostic{
      FindingKind::case_,
      found.empty() ? fmt::format("this case has no {}", one_of(names))
                    : fmt::format("this case has both {} and {}; keep one",
                                  found[0].filename().string(), found[1].filename().string()),
      folder.empty() ? "." : folder.string()});
}

// A missing file is an error in the case, so it is not reported as `Unavailable`.
std::string read_named_file(const Field& name, LaunchCase& launch) {
  fs::path path = launch.launch_path.parent_path() / name.text();
  std::error_code missing;
  try {
    if (!fs::exists(path, missing)) {
      const auto others = files_named(path.parent_path(), {lower_case(path.filename().string())});
      path = others.size() == 1 ? others[0] : path;
    }
    launch.data_paths.push_back(path);
    // The device makes a copy, so a file may take only half of the host's memory.
    return read_file(path,
                     fs::is_regular_file(path, missing) ? host_memory_bytes() / 2 : max_file_bytes);
  } catch (const Unavailable& error) {
    name.fail("names a file that cannot be used: " + error.diagnostic().message);
  }
}

Expectation read_expectation(const Field& field, LaunchCase& launch, std::size_t size) {
  Expectation expectation = {read_named_file(field["expect"], launch), {}};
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
    field["dtype"].choice(
        {"f16", "bf16", "f32", "f64", "e4m3", "e5m2", "e2m1", "e2m3", "e3m2", "ue8m0"});
  }
  if (field.has("dtype")) {
    const Type dtype = field["dtype"].element_type();
    if (size % size_of(dtype) != 0) {
      field.fail(
          fmt::format("has {} bytes, which is not a whole number of {}", size, to_string(dtype)));
    }
    expectation.dtype = dtype;
  }
  return expectation;
}

bool is_set(const Field& field, const std::string& key) {
  return field.has(key) && field[key].boolean();
}

CaseBuffer read_buffer(const Field& field, LaunchCase& launch) {
  field.allow_keys({"file", "bytes", "fill", "expect", "dtype", "rtol", "atol", "tensor_maps",
                    "written_by_previous"});
  CaseBuffer buffer;
  buffer.is_written_by_previous = is_set(field, "written_by_previous");
  if (field.has("file")) {
    buffer.content = read_named_file(field["file"], launch);
    buffer.size = buffer.content->size();
    if (field.has("fill") || (field.has("bytes") && field["bytes"].integer(u64) != buffer.size)) {
      field.fail(
          R"(is initialized from its "file", so it cannot also have "fill" or a different size)");
    }
  } else {
    buffer.size = field["bytes"].integer(u64);
    buffer.fill = static_cast<std::byte>(field.has("fill") ? field["fill"].integer(u8) : 0);
  }
  if (field.has("expect")) {
    buffer.expectation = read_expectation(field, launch, buffer.size);
  } else if (field.has("rtol") || field.has("atol")) {
    field.fail(R"(has a tolerance, but no "expect" to compare with)");
  }
  return buffer;
}

std::string buffer_name(const Field& field, const LaunchCase& launch) {
  if (!launch.buffers.contains(field.text())) {
    field.fail(fmt::format(R"(names "{}", which is not among the "buffers")", field.text()));
  }
  return field.text();
}

void read_element_type(const Field& field, TensorMapSpec& spec) {
  static const std::map<std::string, SubByte> sub_bytes = {{"b4x16", SubByte::b4x16},
                                                           {"b4x16_p64", SubByte::b4x16_p64},
                                                           {"b6x16_p32", SubByte::b6x16_p32}};
  if (const auto found = sub_bytes.find(field.text()); found != sub_bytes.end()) {
    spec.sub_byte = found->second;
    return;
  }
  spec.is_tf32 = field.text() == "tf32";
  const Type type = spec.is_tf32 ? f32 : field.element_type();
  spec.dtype = is_float(type) && size_of(type) == 1 ? u8 : type;
}

CaseMap read_tensor_map(const Field& field, const LaunchCase& launch) {
  field.allow_keys({"buffer", "dtype", "dims", "strides", "box", "swizzle", "swizzle_atom", "oob"});
  const std::vector<Field> dims = field["dims"].elements();
  const std::vector<Field> box = field["box"].elements();
  const std::vector<Field> strides =
      field.has("strides") ? field["strides"].elements() : std::vector<Field>();
  if (dims.size() > TensorMapSpec::max_rank || box.size() != dims.size() ||
      strides.size() + 1 != dims.size()) {
    field.fail(R"(needs 1 to 5 "dims", as many sizes in "box", and one fewer "strides")");
  }
  TensorMapSpec spec = {.rank = static_cast<int>(dims.size())};
  read_element_type(field["dtype"], spec);
  for (std::size_t i = 0; i < dims.size(); ++i) {
    spec.dims.at(i) = dims[i].integer(u64);
    spec.box.at(i) = static_cast<std::uint32_t>(box[i].integer(u32));
    if (i > 0) {
      spec.strides.at(i - 1) = strides[i - 1].integer(u64);
    }
  }
  if (field.has("swizzle")) {
    spec.swizzle = field["swizzle"].swizzle();
  }
  if (field.has("swizzle_atom")) {
    spec.atom =
        static_cast<SwizzleAtom>(16U << field["swizzle_atom"].choice({"16B", "32B", "64B"}));
  }
  if (field.has("oob")) {
    spec.fill = static_cast<OutOfBoundsFill>(field["oob"].choice({"zero", "nan"}));
  }
  return {buffer_name(field["buffer"], launch), spec};
}

void read_stored_maps(const Field& field, CaseBuffer& buffer, const LaunchCase& launch) {
  for (const Field& map : field.elements_of("tensor_maps")) {
    buffer.tensor_maps.push_back(read_tensor_map(map, launch));
  }
  if (buffer.tensor_maps.size() > buffer.size / sizeof(TensorMap)) {
    field.fail(fmt::format(R"(has {} bytes, but each of its "tensor_maps" takes {})", buffer.size,
                           sizeof(TensorMap)));
  }
}

LaunchCase::Argument read_argument(const Field& field, const LaunchCase& launch);

// The members get the layout that C gives them.
LaunchCase::Argument read_struct(const Field& field, const LaunchCase& launch) {
  LaunchCase::Argument whole = {.is_struct = true};
  for (const Field& element : field.elements()) {
    const LaunchCase::Argument part = read_argument(element, launch);
    const std::size_t start = align_up(whole.size, part.alignment);
    for (const auto& [offset, member] : part.members) {
      whole.members.emplace_back(start + offset, member);
    }
    whole.size = start + part.size;
    whole.alignment = std::max(whole.alignment, part.alignment);
  }
  field.require(whole.size > 0, "a list of at least one member");
  whole.size = align_up(whole.size, whole.alignment);
  return whole;
}

LaunchCase::Argument read_argument(const Field& field, const LaunchCase& launch) {
  field.allow_keys({"buffer", "tensor_map", "struct", "u8", "s8", "u16", "s16", "u32", "s32", "u64",
                    "s64", "f16", "bf16", "f32", "f64"});
  if (field.keys().size() != 1) {
    field.fail(R"(must have exactly one key, as in {"u32": 5})");
  }
  const std::string key = field.keys()[0];
  if (const std::optional<Type> type = type_named(key)) {
    const LaunchCase::ScalarArgument scalar = {
        *type, is_float(*type) ? field[key].float_bits(*type) : field[key].integer(*type)};
    const auto size = static_cast<std::size_t>(size_of(*type));
    return {{{0, scalar}}, size, size};
  }
  if (key == "buffer") {
    return {{{0, LaunchCase::BufferArgument{buffer_name(field[key], launch)}}}, 8, 8};
  }
  if (key == "tensor_map") {
    return {{{0, read_tensor_map(field[key], launch)}}, sizeof(TensorMap), alignof(TensorMap)};
  }
  return read_struct(field[key], launch);
}

void read_launch(const Field& root, LaunchCase& launch) {
  root.require_version(format_version);
  root.allow_keys({"version", "kernel", "grid", "block", "cluster", "shared_bytes", "dependent",
                   "cooperative", "buffers", "args"});
  launch.kernel = root["kernel"].text();
  launch.config.grid = root["grid"].dim3();
  launch.config.block = root["block"].dim3();
  if (root.has("cluster")) {
    launch.config.cluster = root["cluster"].dim3();
  }
  if (root.has("shared_bytes")) {
    launch.config.shared_bytes = static_cast<std::uint32_t>(root["shared_bytes"].integer(u32));
  }
  launch.config.dependent = is_set(root, "dependent");
  launch.config.cooperative = is_set(root, "cooperative");
  for (const std::string& name : root["buffers"].keys()) {
    launch.buffers[name] = read_buffer(root["buffers"][name], launch);
  }
  for (auto& [name, buffer] : launch.buffers) {
    read_stored_maps(root["buffers"][name], buffer, launch);
  }
  for (const Field& argument : root["args"].elements()) {
    launch.arguments.push_back(read_argument(argument, launch));
  }
}

}  // namespace

LaunchCase read_launch_case(const fs::path& path) {
  LaunchCase launch;
  std::error_code missing;
  launch.launch_path =
      fs::is_directory(path, missing) ? only_file_named(path, {"launch.json"}) : path;
  read_json(read_file(launch.launch_path, max_json_bytes), launch.launch_path.string(),
            FindingKind::case_, [&](const Field& root) { read_launch(root, launch); });
  launch.kernel_path =
      only_file_named(launch.launch_path.parent_path(), {"kernel.ptx", "kernel.s"});
  launch.text = read_file(launch.kernel_path);
  return launch;
}

}  // namespace warpsmith
