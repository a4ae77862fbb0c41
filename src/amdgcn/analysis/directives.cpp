#include "amdgcn/analysis/directives.hpp"

#include <string>
#include <vector>

#include <fmt/core.h>

#include "warpsmith/support/text.hpp"

namespace warpsmith::amdgcn {
namespace {

constexpr std::string_view words = ".long .int .4byte .quad .8byte .fill";

constexpr std::string_view others =
    ".text .data .bss .rodata .tdata .tbss .data.rel .data.rel.ro .eh_frame .section .pushsection "
    ".popsection .previous .subsection .globl .global .local .weak .weakref .hidden .protected "
    ".internal .extern .comm .common .lcomm .type .size .symver .ident .version .align .align32 "
    ".balign .balignw .balignl .p2align .p2alignw .p2alignl .org .byte .short .value .2byte .octa "
    ".single .float .double .ascii .asciz .string .base64 .zero .space .skip .incbin .sleb128 "
    ".uleb128 .file .line .loc .loc_label .reloc .print .addrsig .addrsig_sym .cg_profile "
    ".macros_on .macros_off .lto_discard .pseudoprobe .amdgcn_target .amdhsa_code_object_version "
    ".amdgpu_lds .amdgpu_hsa_kernel .amd_amdgpu_isa .amd_amdgpu_pal_metadata";

// These reach here only if they are misspelled.
constexpr std::string_view expanding =
    ".set .equ .include .macro .endm .rept .endr .irp .if .ifdef .ifndef .else .elseif .endif "
    ".amdhsa_kernel .end_amdhsa_kernel .amdgpu_metadata .end_amdgpu_metadata";

}  // namespace

void require_known_directive(Node directive, std::string_view name) {
  static const std::vector<std::string> known = [] {
    std::vector<std::string> names;
    for (const std::string_view list : {words, others, expanding}) {
      const std::vector<std::string_view> parts = split(list, ' ');
      names.insert(names.end(), parts.begin(), parts.end());
    }
    return names;
  }();
  if (contains(known, name) || name.starts_with(".cfi_") || name.starts_with(".dc.")) {
    return;
  }
  const std::string hint = name.starts_with(".amdhsa_") && suggestion(name, known).empty()
                               ? "; a descriptor's field stands within .amdhsa_kernel"
                               : suggestion(name, known);
  throw Error(directive.diagnose(FindingKind::directive,
                                 fmt::format("there is no directive {}{}", name, hint)));
}

bool emits_words(std::string_view name) {
  static const std::vector<std::string_view> names = split(words, ' ');
  return contains(names, name);
}

}  // namespace warpsmith::amdgcn
