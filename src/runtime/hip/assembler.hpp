// The programs that can turn AMDGCN into a code object.
#pragma once

#include <functional>
#include <string>
#include <vector>

namespace warpsmith {

struct AssemblyJob {
  std::string text;
  std::string target;                      ///< "gfx90a"
  std::vector<std::string> features = {};  ///< "xnack-"
  int code_object_version = 5;
  bool line_info = false;
};

struct Assembly {
  std::string code_object;  ///< Empty if the job was refused.
  std::string log;
};

struct Assembler {
  std::string name;
  /// Returns the assembler's full version text.
  std::function<std::string()> version;
  std::function<Assembly(const AssemblyJob&)> assemble;
};

/// Each throws `Unavailable`, listing where it looked, if it finds no assembler.
std::vector<Assembler> find_comgr();
std::vector<Assembler> find_llvm_tools();

}  // namespace warpsmith
