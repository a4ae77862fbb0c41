#include "sanitize/runtime/properties.hpp"

#include <array>
#include <cstddef>
#include <cstring>

#include "sanitize/driver/device.hpp"
#include "sanitize/driver/memory/memory.hpp"
#include "sanitize/driver/model/errors.hpp"

namespace warpsmith::sanitize::runtime {
namespace {

// The fields that no attribute gives. They are alike in both versions.
struct PropertiesStart {
  std::array<char, 256> name;
  Uuid uuid;
  std::array<char, 12> windows_id;
  std::size_t total_bytes;
};

// An offset of 0 means that the version lacks the field.
struct Property {
  int attribute;
  std::size_t offset_in_12;
  std::size_t offset_in_13;
};

// The fields that are not 0. In a size_t, the attribute is the low half.
constexpr auto property_table = std::to_array<Property>({
    {8, 296, 296},    // sharedMemPerBlock
    {12, 304, 304},   // regsPerBlock
    {10, 308, 308},   // warpSize
    {11, 312, 312},   // memPitch
    {1, 320, 320},    // maxThreadsPerBlock
    {2, 324, 324},    // maxThreadsDim[0]
    {3, 328, 328},    // maxThreadsDim[1]
    {4, 332, 332},    // maxThreadsDim[2]
    {5, 336, 336},    // maxGridSize[0]
    {6, 340, 340},    // maxGridSize[1]
    {7, 344, 344},    // maxGridSize[2]
    {13, 348, 0},     // clockRate
    {9, 352, 352},    // totalConstMem
    {75, 360, 360},   // major
    {76, 364, 364},   // minor
    {14, 368, 368},   // textureAlignment
    {51, 376, 376},   // texturePitchAlignment
    {15, 384, 0},     // deviceOverlap
    {16, 388, 384},   // multiProcessorCount
    {19, 400, 392},   // canMapHostMemory
    {31, 576, 560},   // concurrentKernels
    {40, 600, 584},   // asyncEngineCount
    {41, 604, 588},   // unifiedAddressing
    {36, 608, 0},     // memoryClockRate
    {37, 612, 592},   // memoryBusWidth
    {38, 616, 596},   // l2CacheSize
    {108, 620, 600},  // persistingL2CacheMaxSize
    {39, 624, 604},   // maxThreadsPerMultiProcessor
    {78, 628, 608},   // streamPrioritiesSupported
    {79, 632, 612},   // globalL1CacheSupported
    {80, 636, 616},   // localL1CacheSupported
    {81, 640, 624},   // sharedMemPerMultiprocessor
    {82, 648, 632},   // regsPerMultiprocessor
    {83, 652, 636},   // managedMemory
    {87, 668, 0},     // singleToDoublePrecisionPerfRatio
    {89, 676, 656},   // concurrentManagedAccess
    {90, 680, 660},   // computePreemptionSupported
    {91, 684, 664},   // canUseHostPointerForRegisteredMem
    {95, 688, 668},   // cooperativeLaunch
    {97, 696, 672},   // sharedMemPerBlockOptin
    {106, 712, 688},  // maxBlocksPerMultiProcessor
    {109, 716, 692},  // accessPolicyMaxWindowSize
    {111, 720, 696},  // reservedSharedMemPerBlock
    {99, 728, 704},   // hostRegisterSupported
    {115, 744, 720},  // memoryPoolsSupported
    {120, 772, 748},  // clusterLaunch
    {131, 0, 760},    // deviceNumaId
    {134, 0, 768},    // hostNumaId
});

}  // namespace

void get_properties(void* properties, int device, int major) {
  PropertiesStart start = {};
  get_device_name(start.name.data(), start.name.size(), device);
  get_device_uuid(&start.uuid, device);
  get_total_memory(&start.total_bytes, device);
  refuse_unless(properties != nullptr);
  std::memset(properties, 0, major == 12 ? 1032 : 1008);
  std::memcpy(properties, &start, sizeof start);
  for (const Property& property : property_table) {
    int value = 0;
    get_device_attribute(&value, property.attribute, device);
    const std::size_t offset = major == 12 ? property.offset_in_12 : property.offset_in_13;
    if (offset != 0) {
      std::memcpy(static_cast<char*>(properties) + offset, &value, sizeof value);
    }
  }
}

}  // namespace warpsmith::sanitize::runtime
