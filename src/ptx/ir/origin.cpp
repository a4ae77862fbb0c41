#include "ptx/ir/origin.hpp"

#include <string_view>
#include <vector>

#include <fmt/core.h>

#include "warpsmith/ptx/views.hpp"

namespace warpsmith::ptx {

std::string origin_of(const Module& module, Node loc) {
  const std::vector<Node> mark = items(loc);
  if (mark.size() < 3) {
    return "";
  }
  for (const Node statement : module.root().children()) {
    const Node name = statement.first();
    if (name.text() != ".file" || name.next().text() != mark[1].text()) {
      continue;
    }
    if (const std::string_view quoted = statement.child(Kind::string).text(); !quoted.empty()) {
      return fmt::format("{}:{}", quoted.substr(1, quoted.size() - 2), mark[2].text());
    }
  }
  return "";
}

}  // namespace warpsmith::ptx
