// Turns spec/ptx into the builder's headers and the checker's tables.
#include <exception>
#include <iostream>

#include "specgen/ptx/model.hpp"
#include "warpsmith/support/files.hpp"

namespace {

// An unchanged file keeps its date, so that what includes it is not rebuilt.
void update(const std::filesystem::path& path, const std::string& content) {
  std::filesystem::create_directories(path.parent_path());
  if (!std::filesystem::exists(path) || warpsmith::read_file(path) != content) {
    warpsmith::write_file(path, content);
  }
}

}  // namespace

int main(int argc, char** argv) {
  using namespace warpsmith::specgen;
  if (argc != 3) {
    std::cerr << "usage: warpsmith-specgen SPEC_FOLDER OUTPUT_FOLDER\n";
    return 2;
  }
  try {
    const Spec spec = read_spec(argv[1]);
    const std::filesystem::path out = argv[2];
    update(out / "include/warpsmith/ptx/names.hpp", names_header(spec));
    update(out / "include/warpsmith/ptx/instructions.hpp", instructions_header(spec));
    update(out / "ptx_tables.cpp", tables_source(spec));
    return 0;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
