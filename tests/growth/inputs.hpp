// Modules of any size, made from a seed. Each has a kernel `k` that takes one buffer and can run.
#pragma once

#include <string>

namespace warpsmith::test::growth {

/// `count` instantiations of one template, each with a variable and a device function of its own.
std::string ptx_of_many_functions(int count, unsigned seed);
/// One kernel of `count` guarded accesses, branches, loops and scopes.
std::string ptx_of_one_long_kernel(int count, unsigned seed);

/// The same two shapes. The long kernel uses a macro, and has many warnings.
std::string amdgcn_of_many_kernels(int count, unsigned seed);
std::string amdgcn_of_one_long_kernel(int count, unsigned seed);

}  // namespace warpsmith::test::growth
