// What can be held to the real ROCm and LLVM with no AMD GPU: declarations, assembly, and errors.
#include <elf.h>

#include "embedding/fixtures.hpp"
#include "runtime/convention.hpp"
#include "runtime/gpu/gpu_calls.hpp"
#include "runtime/hip/assembler.hpp"
#include "runtime/hip/code_object.hpp"
#include "runtime/hip/comgr_api.hpp"
#include "runtime/hip/hip_context.hpp"

#if __has_include(<hip/hip_runtime_api.h>)
// NOLINTBEGIN(bugprone-reserved-identifier): the names are HIP's.
#define __HIP_PLATFORM_AMD__
#define __HIP_DISABLE_CPP_FUNCTIONS__
// NOLINTEND(bugprone-reserved-identifier)
#include <hip/hip_runtime_api.h>
#endif
#if __has_include(<amd_comgr/amd_comgr.h>)
#include <amd_comgr/amd_comgr.h>
#elif __has_include(<amd_comgr.h>)
#include <amd_comgr.h>
#endif

namespace warpsmith::test {
namespace {

TEST_CASE("our HIP declarations agree with AMD's headers") {
#ifdef HIP_VERSION_MAJOR
  const hip::Runtime ours;
#define CHECK_HIP_FUNCTION(name, ...) CHECK_CONVENTION(ours.name, ::name);
  WARPSMITH_HIP_FUNCTIONS(CHECK_HIP_FUNCTION)
  CHECK_CONVENTION(ours.error_name, hipGetErrorName);
  CHECK_CONVENTION(ours.get_properties, hipGetDeviceProperties);
  CHECK(hip::error_out_of_memory == hipErrorOutOfMemory);
  CHECK(hip::error_no_device == hipErrorNoDevice);
  CHECK(hip::device_l2_cache_size == hipDeviceAttributeL2CacheSize);
  CHECK(hip::device_multiprocessor_count == hipDeviceAttributeMultiprocessorCount);
  CHECK(hip::device_max_shared_memory == hipDeviceAttributeMaxSharedMemoryPerBlock);
  CHECK(capture_thread_local == hipStreamCaptureModeThreadLocal);
  CHECK(stream_non_blocking == hipStreamNonBlocking);
  CHECK(error_not_ready == hipErrorNotReady);
  CHECK(error_capture_implicit == hipErrorStreamCaptureImplicit);
  CHECK(capture_relaxed == hipStreamCaptureModeRelaxed);
  const auto layout =
      HIP_VERSION_MAJOR < 6 ? hip::properties_of_rocm5 : hip::properties_since_rocm6;
  CHECK(layout.size == sizeof(hipDeviceProp_t));
  CHECK(layout.architecture == offsetof(hipDeviceProp_t, gcnArchName));
#else
  announce_skip("HIP's headers are not installed");
#endif
}

TEST_CASE("our comgr declarations agree with AMD's header") {
#ifdef AMD_COMGR_INTERFACE_VERSION_MAJOR
  const comgr::Library ours;
#define CHECK_COMGR_FUNCTION(name, ...) CHECK_CONVENTION(ours.name, amd_comgr_##name);
  WARPSMITH_COMGR_FUNCTIONS(CHECK_COMGR_FUNCTION)
  CHECK(comgr::data_source == AMD_COMGR_DATA_KIND_SOURCE);
  CHECK(comgr::data_log == AMD_COMGR_DATA_KIND_LOG);
  CHECK(comgr::data_relocatable == AMD_COMGR_DATA_KIND_RELOCATABLE);
  CHECK(comgr::data_executable == AMD_COMGR_DATA_KIND_EXECUTABLE);
  const auto actions = AMD_COMGR_INTERFACE_VERSION_MAJOR < 3 ? comgr::actions_of_version2
                                                             : comgr::actions_of_version3;
  CHECK(actions.assemble == AMD_COMGR_ACTION_ASSEMBLE_SOURCE_TO_RELOCATABLE);
  CHECK(actions.link == AMD_COMGR_ACTION_LINK_RELOCATABLE_TO_EXECUTABLE);
#else
  announce_skip("comgr's header is not installed");
#endif
}

bool is_available(const std::function<void()>& find) {
  try {
    find();
    return true;
  } catch (const Unavailable&) {
    return false;
  }
}

TEST_CASE("the real HIP runtime with no GPU gives a clear error") {
  SKIP_UNLESS(is_available(hip::runtime), "the HIP runtime is not installed");
  SKIP_UNLESS(!std::filesystem::exists("/dev/kfd"), "there may be an AMD GPU");
  CHECK_THROWS_AS(Device::hip(), Unavailable);
  CHECK(
      has(error_of([] { Device::open("hip:0"); }).message, "finds no AMD GPU (hipErrorNoDevice)"));
}

void check_assembler(const std::string& choice) {
  const ScopedVariable chosen("WARPSMITH_ASSEMBLER", choice);
  const std::string text = amdgcn_saxpy("gfx90a:xnack-");
  const std::string object = make_code_object(text, "saxpy.s", "gfx90a", false);
  constexpr char abi_of_version5 = 3;
  CHECK(object.at(EI_ABIVERSION) == abi_of_version5);
  CHECK(object.at(offsetof(Elf64_Ehdr, e_type)) == ET_DYN);
  constexpr int xnack_off = 2;
  CHECK((object.at(offsetof(Elf64_Ehdr, e_flags) + 1) & 3) == xnack_off);
  CHECK(object.find(".debug_line") == std::string::npos);
  CHECK(has(make_code_object(text, "saxpy.s", "gfx90a", true), ".debug_line"));

  std::string faulty = text;
  faulty.replace(faulty.find("s_endpgm"), 8, "s_endpg");
  const Diagnostic refusal = error_of([&] { make_code_object(faulty, "k.s", "gfx90a", false); });
  CHECK(has(to_string(refusal), "k.s:25:3: error: invalid instruction"));
  CHECK(refusal.source_line == "  s_endpg");
  CHECK(has(refusal.notes.at(0), choice));
}

TEST_CASE("comgr makes a code object or names the faulty line") {
  SKIP_UNLESS(is_available(find_comgr), "comgr is not installed");
  check_assembler("comgr");
  const ScopedVariable chosen("WARPSMITH_ASSEMBLER", "comgr");
  const std::string text = ".amdhsa_code_object_version 9\n";
  CHECK(has(error_of([&] { make_code_object(text, "k.s", "gfx90a", false); }).message,
            "it makes only code object versions 4 to"));
}

// PyTorch's ROCm wheels may carry it under that name alone.
TEST_CASE("comgr is looked for under its bare name") {
  const TempFolder folder;
  const std::string impostor = folder.path() / "libamd_comgr.so";
  for (const char* other : {"libamd_comgr.so.2", "libamd_comgr.so.3"}) {
    folder.write(other, "");
  }
  std::filesystem::create_symlink(WARPSMITH_SHARED_LIBRARY, impostor);
  const CommandResult result =
      run_command({"env", "LD_LIBRARY_PATH=" + folder.path().string(), "WARPSMITH_ASSEMBLER=comgr",
                   "ROCM_PATH=/nowhere", std::string(WARPSMITH_BINARY_DIR) + "/warpsmith",
                   "compile", source_path("tests/data/embedding/saxpy.s"), "--target", "gfx942",
                   "-o", folder.path() / "saxpy.wsb"});
  CHECK(has(result.err, "comgr is too old: it has no amd_comgr_"));
}

TEST_CASE("LLVM's tools make a code object or name the faulty line") {
  NEEDS_TOOL("llvm-mc-22");
  NEEDS_TOOL("ld.lld-22");
  check_assembler("llvm");
}

TEST_CASE("with no assembler for a target the error says what was tried") {
  const auto refusal = [](const std::string& text) {
    return error_of([&] { make_code_object(text, "k.s", "gfx999", false); });
  };
  const ScopedVariable path("PATH", "/nowhere");
  const ScopedVariable rocm("ROCM_PATH", "/nowhere");
  const std::string message = refusal(amdgcn_saxpy("gfx999")).message;
  CHECK(has(message, "no assembler was found for gfx999"));
  CHECK(has(message, "\n  comgr "));
  CHECK(has(message, "neither in /nowhere/llvm/bin/ nor on the PATH"));
  const ScopedVariable chosen("WARPSMITH_ASSEMBLER", "gas");
  CHECK(has(refusal("").message, "must be comgr or llvm, not 'gas'"));
}

}  // namespace
}  // namespace warpsmith::test
