#include "amdgcn/ir/blocks.hpp"

#include <array>
#include <map>

#include "warpsmith/support/text.hpp"

namespace warpsmith::amdgcn {
namespace {

using Role = BlockWord::Role;

struct Family {
  Block block;
  std::string_view openers;
  std::string_view dividers;
  std::string_view closers;
};

constexpr std::array<Family, 8> families = {{
    {Block::macro, ".macro", "", ".endm .endmacro"},
    {Block::repeat, ".rept .rep .irp .irpc", "", ".endr"},
    {Block::condition,
     ".if .ifeq .ifne .ifge .ifgt .ifle .iflt .ifdef .ifndef .ifnotdef .ifb .ifnb .ifc .ifnc "
     ".ifeqs .ifnes",
     ".else .elseif", ".endif"},
    {Block::descriptor, ".amdhsa_kernel", "", ".end_amdhsa_kernel"},
    {Block::descriptor, ".amd_kernel_code_t", "", ".end_amd_kernel_code_t"},
    {Block::metadata, ".amdgpu_metadata", "", ".end_amdgpu_metadata"},
    {Block::metadata, ".amdgpu_pal_metadata", "", ".end_amdgpu_pal_metadata"},
    {Block::metadata, ".amd_amdgpu_hsa_metadata", "", ".end_amd_amdgpu_hsa_metadata"},
}};

std::map<std::string_view, BlockWord> all_words() {
  std::map<std::string_view, BlockWord> words;
  for (const Family& family : families) {
    const auto add = [&](std::string_view list, Role role) {
      for (const std::string_view word : split(list, ' ')) {
        words[word] = {family.block, role, split(family.closers, ' ').front()};
      }
    };
    add(family.openers, Role::opens);
    add(family.dividers, Role::divides);
    add(family.closers, Role::closes);
  }
  return words;
}

}  // namespace

BlockWord block_word(std::string_view word) {
  static const std::map<std::string_view, BlockWord> words = all_words();
  if (!word.starts_with('.')) {
    return {};
  }
  const auto found = words.find(lower_case(word));
  return found == words.end() ? BlockWord() : found->second;
}

}  // namespace warpsmith::amdgcn
