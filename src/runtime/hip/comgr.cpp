// Assembles in this process, with ROCm's comgr library.
#include <mutex>

#include <fmt/core.h>

#include "runtime/hip/assembler.hpp"
#include "runtime/hip/comgr_api.hpp"
#include "runtime/hip/rocm_folder.hpp"
#include "warpsmith/runtime/shared_library.hpp"
#include "warpsmith/support/error.hpp"

namespace warpsmith {
namespace {

using comgr::Object;

comgr::Library open_library() {
  const SharedLibrary library("comgr", {"libamd_comgr.so.3", "libamd_comgr.so.2", "libamd_comgr.so",
                                        rocm_folder() + "/lib/libamd_comgr.so"});
  comgr::Library opened;
#define WARPSMITH_BIND(name, ...) library.bind(opened.name, "amd_comgr_" #name);
  WARPSMITH_COMGR_FUNCTIONS(WARPSMITH_BIND)
  WARPSMITH_BIND(get_version, void)
#undef WARPSMITH_BIND
  return opened;
}

const comgr::Library& api() {
  static const comgr::Library library = open_library();
  return library;
}

void check(int status) {
  if (status != 0) {
    throw Unavailable(fmt::format("comgr cannot set up its work (status {})", status));
  }
}

struct Owned : Object {
  explicit Owned(int (*free)(Object)) : release(free) {}
  Owned(const Owned&) = delete;
  Owned& operator=(const Owned&) = delete;
  ~Owned() {
    if (handle != 0) {
      release(*this);
    }
  }

  int (*release)(Object);
};

// Empty if the set has no data of that kind.
std::string bytes_in(Object set, int kind) {
  Owned data(api().release_data);
  if (api().action_data_get_data(set, kind, 0, &data) != 0) {
    return "";
  }
  std::size_t size = 0;
  check(api().get_data(data, &size, nullptr));
  std::string bytes(size, '\0');
  check(api().get_data(data, &size, bytes.data()));
  return bytes;
}

struct Step {
  int action;
  int input_kind;
  const char* input_name;
  int output_kind;
  std::vector<const char*> options = {};
};

Assembly run(Step step, const std::string& isa, const std::string& input) {
  Owned settings(api().destroy_action_info);
  check(api().create_action_info(&settings));
  if (api().action_info_set_isa_name(settings, isa.c_str()) != 0) {
    return {"", "it does not know " + isa};
  }
  check(api().action_info_set_logging(settings, true));
  check(api().action_info_set_option_list(settings, step.options.data(), step.options.size()));
  Owned data(api().release_data);
  check(api().create_data(step.input_kind, &data));
  check(api().set_data(data, input.size(), input.data()));
  check(api().set_data_name(data, step.input_name));
  Owned inputs(api().destroy_data_set);
  Owned outputs(api().destroy_data_set);
  check(api().create_data_set(&inputs));
  check(api().create_data_set(&outputs));
  check(api().data_set_add(inputs, data));
  const bool is_done = api().do_action(step.action, settings, inputs, outputs) == 0;
  return {is_done ? bytes_in(outputs, step.output_kind) : "", bytes_in(outputs, comgr::data_log)};
}

Assembly assemble(comgr::Actions actions, int newest_version, const AssemblyJob& job) {
  // comgr ends the process if it is given an unsupported version.
  if (job.code_object_version < 4 || job.code_object_version > newest_version) {
    return {"", fmt::format("it makes only code object versions 4 to {}", newest_version)};
  }
  std::string isa = "amdgcn-amd-amdhsa--" + job.target;
  for (const std::string& feature : job.features) {
    isa += ":" + feature;
  }
  const std::string version = fmt::format("-mcode-object-version={}", job.code_object_version);
  std::vector<const char*> options = {version.c_str()};
  if (job.line_info) {
    options.push_back("-g");
  }
  // comgr keeps its options in LLVM's globals, which older releases do not lock.
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  Assembly object =
      run({actions.assemble, comgr::data_source, "module.s", comgr::data_relocatable, options}, isa,
          job.text);
  if (object.code_object.empty()) {
    return object;
  }
  return run({actions.link, comgr::data_relocatable, "module.o", comgr::data_executable}, isa,
             object.code_object);
}

}  // namespace

std::vector<Assembler> find_comgr() {
  std::size_t major = 0;
  std::size_t minor = 0;
  api().get_version(&major, &minor);
  const std::string name = fmt::format("comgr {}.{}", major, minor);
  if (major != 2 && major != 3) {
    throw Unavailable(name + " is neither version 2 nor 3");
  }
  const comgr::Actions actions =
      major == 2 ? comgr::actions_of_version2 : comgr::actions_of_version3;
  const int newest_version = major == 2 && minor < 8 ? 5 : 6;
  return {{name, [name] { return name + "\n"; },
           [=](const AssemblyJob& job) { return assemble(actions, newest_version, job); }}};
}

}  // namespace warpsmith
