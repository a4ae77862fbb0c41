// Compares our declaration of a vendor's function with the vendor's own.
#pragma once

#include <cstddef>
#include <type_traits>
#include <vector>

namespace warpsmith::test {

// How a value is passed: as a pointer, or as a number of some size.
template <class T>
constexpr std::size_t passing = std::is_pointer_v<T> ? 0 : sizeof(T);

template <class R, class... A>
std::vector<std::size_t> convention(R (* /*function*/)(A...)) {
  return {passing<R>, passing<A>...};
}

#define CHECK_CONVENTION(ours, theirs) CHECK(convention(ours) == convention(decltype (&(theirs))()))

}  // namespace warpsmith::test
