#include "ptx/ir/shared_variables.hpp"

#include <cstdint>
#include <limits>

#include "support/syntax/cpp_writer.hpp"

namespace warpsmith::ptx {

SharedNames names_of_shared(const Symbol& symbol) {
  SharedNames names = SharedNames::from_comments(symbol.declaration.first_token().trivia());
  const VariableView& variable = *symbol.variable;
  if (variable.name.starts_with(builder_shared_prefix)) {
    return names;  // The builder's symbol for dynamic shared memory means nothing to an author.
  }
  const auto bytes = static_cast<std::uint32_t>(variable.bytes());
  if (bytes == 0) {
    names.add({short_name(variable.name), 0, std::numeric_limits<std::int32_t>::max()});
    return names;
  }
  // Compilers declare every array as bytes, so an index into bytes is shown as an offset.
  const std::uint64_t count = variable.dimensions.empty() ? 1 : variable.dimensions[0];
  names.add(
      {short_name(variable.name), 0, bytes, count < bytes ? static_cast<std::uint32_t>(count) : 1});
  return names;
}

}  // namespace warpsmith::ptx
