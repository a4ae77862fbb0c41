// Turns spec/amdgcn into the checker's tables.
#include <exception>
#include <iostream>

#include "specgen/amdgcn/model.hpp"
#include "warpsmith/support/files.hpp"

int main(int argc, char** argv) {
  using namespace warpsmith::specgen::amdgcn;
  if (argc != 3) {
    std::cerr << "usage: warpsmith-specgen-amdgcn SPEC_FOLDER OUTPUT_FOLDER\n";
    return 2;
  }
  try {
    const std::filesystem::path out = argv[2];
    std::filesystem::create_directories(out);
    warpsmith::write_file(out / "amdgcn_tables.cpp", tables_source(read_spec(argv[1])));
    return 0;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
