#include "harness/harness.hpp"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <iostream>

#include <dlfcn.h>
#include <elf.h>
#include <unistd.h>

#include "inspect/sass.hpp"
#include "warpsmith/ptx/target.hpp"
#include "warpsmith/ptx/views.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::test {

namespace fs = std::filesystem;

void announce_skip(std::string_view reason) {
  std::cout << "SKIPPED because " << reason << '\n';
}

Device strict_cpu(const CpuOptions& options) {
  return Device::cpu(options,
                     {.warn = [](const Diagnostic& warning) { FAIL_CHECK(to_string(warning)); }});
}

bool has_tool(const std::string& name) {
  const char* path = std::getenv("PATH");
  return std::ranges::any_of(split(path != nullptr ? path : "", ':'), [&](std::string_view folder) {
    return access((fs::path(folder) / name).c_str(), X_OK) == 0;
  });
}

std::string why_no_gpu() {
  try {
    const std::string target = Device::cuda().info().target;
    return Target(target).sm() >= 80 ? "" : "the GPU is " + target + ", older than sm_80";
  } catch (const Unavailable& error) {
    return "there is no GPU: " + error.diagnostic().message;
  }
}

std::string why_no_hopper() {
  if (std::string reason = why_no_gpu(); !reason.empty()) {
    return reason;
  }
  const std::string target = Device::cuda().info().target;
  return target == "sm_90a" ? "" : "the GPU is " + target + ", not Hopper";
}

bool is_under_address_sanitizer() {
  return dlsym(RTLD_DEFAULT, "__asan_init") != nullptr;
}

bool is_full_run() {
  return std::getenv("WARPSMITH_FULL_TESTS") != nullptr;
}

std::vector<fs::path> files_under(const fs::path& folder, const std::string& extension) {
  std::vector<fs::path> files;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
    if (entry.path().extension() == extension) {
      files.push_back(entry.path());
    }
  }
  std::ranges::sort(files);
  return files;
}

Diagnostic error_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.diagnostic();
  }
  FAIL("nothing was thrown");
  return {};
}

bool has(const std::string& text, std::string_view part) {
  const bool is_found = text.find(part) != std::string::npos;
  if (!is_found) {
    UNSCOPED_INFO("the text is: " << text.substr(0, 4000));
  }
  return is_found;
}

std::map<std::string, std::string> machine_code(const std::string& text, const std::string& ptxas) {
  const ptx::Module module = ptx::parse(text);
  std::string target(ptx::find_directive(module.root(), ".target").child(ptx::Kind::name).text());
  const Assembled assembled =
      assemble(text, target.replace(0, target.find('_'), "sm"), {"-c"}, ptxas);
  INFO(assembled.log);
  REQUIRE(assembled.is_accepted);
  const std::string& image = assembled.cubin;
  Elf64_Ehdr file = {};
  std::memcpy(&file, image.data(), sizeof(file));
  std::vector<Elf64_Shdr> headers(file.e_shnum);
  std::memcpy(headers.data(), image.data() + file.e_shoff, headers.size() * sizeof(Elf64_Shdr));

  std::map<std::string, std::string> sections;
  for (const Elf64_Shdr& header : headers) {
    const std::string name = image.c_str() + headers[file.e_shstrndx].sh_offset + header.sh_name;
    const bool has_no_bytes =
        name.starts_with(".nv.shared") || name.starts_with(".nv.local") || name == ".nv.global";
    if (has_no_bytes) {
      sections[name] = std::to_string(header.sh_size);
    } else if (name.starts_with(".text") || name.starts_with(".nv.constant") ||
               name.starts_with(".nv.global")) {
      sections[name] = image.substr(header.sh_offset, header.sh_size);
    }
  }
  return sections;
}

std::vector<std::string> disassemble(const Assembled& assembled) {
  INFO(assembled.log);
  REQUIRE(assembled.is_accepted);
  std::vector<std::string> lines;
  for (const auto& [kernel, code] : inspection::read_sass(assembled.cubin)) {
    for (const MachineInstruction& instruction : code) {
      for (const std::string& label : instruction.labels) {
        if (label.starts_with(".L")) {
          lines.push_back(label + ":");
        }
      }
      lines.push_back(instruction.text);
    }
  }
  return lines;
}

}  // namespace warpsmith::test
