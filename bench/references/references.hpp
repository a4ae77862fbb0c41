// Declares each `reference_for_NAME` that the files of this folder define.
#pragma once

#include "bench/method/catalog.hpp"
#include "found_references.hpp"

namespace warpsmith::bench {

#define WARPSMITH_DECLARE_REFERENCE(name) Reference reference_for_##name();
WARPSMITH_EACH_REFERENCE(WARPSMITH_DECLARE_REFERENCE)
#undef WARPSMITH_DECLARE_REFERENCE

}  // namespace warpsmith::bench
