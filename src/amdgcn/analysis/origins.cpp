#include "amdgcn/analysis/origins.hpp"

#include <iterator>

#include <fmt/core.h>

#include "amdgcn/ir/strings.hpp"

namespace warpsmith::amdgcn {

Origins::Origins(const Program& program) {
  for (const Directive& directive : program.directives) {
    if (directive.name == ".loc" && directive.values.size() > 1) {
      marks_.insert_or_assign(marks_.end(), directive.step, &directive);
    } else if (directive.name == ".file" && directive.values.size() > 1) {
      files_[directive.values[0]] = &directive;
    }
  }
}

std::string Origins::of(std::size_t step) const {
  const std::optional<SourceFrame> frame = frame_of(step);
  return frame ? fmt::format("{}:{}", frame->file, frame->line) : "";
}

std::optional<SourceFrame> Origins::frame_of(std::size_t step) const {
  const auto later = marks_.upper_bound(step);
  if (later == marks_.begin()) {
    return std::nullopt;
  }
  const Directive& mark = *std::prev(later)->second;
  const auto file = files_.find(mark.values[0]);
  if (file == files_.end()) {
    return std::nullopt;
  }
  std::string name;  // The last string is the file. A directory may precede it.
  for (const Node part : file->second->place.node.children()) {
    name = part.kind() == Kind::string ? text_of_string(part) : name;
  }
  return SourceFrame{name, static_cast<int>(mark.values[1].value_or(0))};
}

}  // namespace warpsmith::amdgcn
