// A real AMD code object, as the HIP stand-in reads it.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace stand_in {

struct CodeObject {
  struct Kernel {
    std::vector<std::size_t> argument_sizes;  ///< But for the hidden ones.
    std::uint64_t most_threads;
    std::uint64_t lds_bytes;
  };

  /// It finds the end from the ELF headers, as the runtime does.
  explicit CodeObject(const void* image);

  /// The CPU device runs text, so this disassembles the machine code and the descriptors with
  /// llvm-objdump. Data is left out, so a kernel that reads a table cannot run.
  std::string disassemble() const;

  std::string bytes;
  std::string target;  ///< Empty unless it is gfx90a or gfx942.
  bool needs_xnack;
  std::string metadata;  ///< As YAML.
  std::map<std::string, Kernel> kernels;
  std::map<std::string, std::string>
      variables;  ///< The initial bytes of each dynamic symbol of data.
};

}  // namespace stand_in
