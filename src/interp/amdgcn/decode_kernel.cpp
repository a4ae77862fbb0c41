// Dispatches each instruction to its decoder, and implements the machine's frontend for AMDGCN.
#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "amdgcn/analysis/origins.hpp"
#include "interp/amdgcn/in_flight.hpp"
#include "interp/amdgcn/launch.hpp"
#include "interp/amdgcn/unwritten.hpp"

namespace warpsmith::interp {
namespace gcn {
namespace {

using amdgcn::Unit;

Action decode_by_unit(Decoder& in) {
  switch (in.match().unit) {
    case Unit::salu:
      return decode_scalar_alu(in);
    case Unit::scalar_memory:
      return decode_scalar_memory(in);
    case Unit::matrix:
      return decode_matrix(in);
    case Unit::lds:
      return decode_lds(in);
    case Unit::global:
    case Unit::flat:
      return decode_vector_memory(in);
    default:
      return decode_vector_alu(in);
  }
}

Step decode_step(Image& image, std::uint32_t index, RegisterFile registers) {
  const amdgcn::Step& source = image.program.steps[index];
  Step step;
  try {
    if (source.match.form == nullptr) {
      throw Error(FindingKind::unsupported,
                  "the CPU device does not run code that is written as data");
    }
    Decoder in(image, index, registers);
    Action action = decode_control(in);
    step.is_plain = !action;
    action = action ? action : decode_lane_move(in);
    action = action ? action : decode_by_unit(in);
    in.finish();
    step.action = [&source, registers, action = std::move(action)](Execution& execution) {
      check_in_flight(execution, source);
      if (!wave_of(execution).unwritten.empty()) {
        follow_unwritten(execution, source, registers.vgprs);
      }
      if (amdgcn::is_memory(source.match.unit)) {
        issue(execution, source);
      }
      action(execution);
    };
  } catch (const Error& error) {
    step.action = Refusal{error.diagnostic().kind, error.diagnostic().message};
  }
  return step;
}

// The names are comments before the kernel's descriptor.
SharedNames lds_names_of(const amdgcn::Program& program, std::string_view kernel) {
  const auto found = program.descriptor_of_kernel.find(kernel);
  if (found == program.descriptor_of_kernel.end()) {
    return {};
  }
  const amdgcn::Descriptor& descriptor = program.descriptors[found->second];
  return SharedNames::from_comments(descriptor.place.node.first_token().trivia());
}

class WaveFrontend final : public Frontend {
 public:
  WaveFrontend(std::shared_ptr<Image> image, amdgcn::KernelMetadata metadata)
      : name(metadata.name),
        kernel(std::move(metadata), image->program),
        image_(std::move(image)),
        origins_(image_->program) {}

  Diagnostic diagnose(std::uint32_t step, FindingKind kind, std::string message) const override {
    return step_at(step).place.diagnose(kind, std::move(message));
  }

  std::string spelling(std::uint32_t step) const override {
    return step_at(step).instruction.mnemonic;
  }

  std::vector<SourceFrame> frames(std::uint32_t step) const override {
    const std::optional<SourceFrame> frame = origins_.frame_of(step);
    return frame ? std::vector{*frame} : std::vector<SourceFrame>();
  }

  void complete(std::vector<std::byte>& parameters, const LaunchConfig& config) const override {
    kernel.complete(parameters, config);
  }

  void start(Cluster& cluster, Warp& warp) const override { kernel.start(cluster, warp); }

  std::uint64_t threads_in(const Execution& execution) const override {
    const Unit unit = step_at(execution.step).match.unit;
    const bool is_scalar = unit == Unit::salu || unit == Unit::scalar_memory;
    return is_scalar ? ~WaveMask{0} : wave_of(execution).exec();
  }

  std::vector<std::string> registers_in_words(const Execution& execution, unsigned thread,
                                              bool are_written) const override {
    std::vector<std::string> values;
    const amdgcn::Match& match = step_at(execution.step).match;
    for (const amdgcn::Access& access : match.accesses) {
      const bool is_shown = are_written ? access.is_written : access.is_read;
      const int together = access.registers.count == 2 ? 2 : 1;
      for (int i = 0; is_shown && i < access.registers.count; i += together) {
        const amdgcn::Registers some = {access.registers.file, access.registers.first + i,
                                        together};
        values.push_back(to_string(some) + "=" + value_in_words(execution, match, some, thread));
      }
    }
    return values;
  }

  const std::string name;
  const KernelStart kernel;

 private:
  // The program has one extra step, which reports a wave that runs off the end.
  const amdgcn::Step& step_at(std::size_t step) const {
    const std::vector<amdgcn::Step>& steps = image_->program.steps;
    return steps[std::min(step, steps.size() - 1)];
  }

  std::string value_in_words(const Execution& execution, const amdgcn::Match& match,
                             amdgcn::Registers some, unsigned thread) const {
    const Wave& wave = wave_of(execution);
    const int first = some.first + (some.file == amdgcn::File::agpr ? kernel.registers().vgprs : 0);
    const bool is_scalar = some.file == amdgcn::File::scalar;
    if (!is_scalar && first + some.count > std::ssize(wave.vectors)) {
      return "?";
    }
    const Bits bits =
        is_scalar ? wave.scalar(first, some.count) : wave.vector(first, some.count, thread);
    if (match.name.ends_with("_f32") && !match.name.starts_with("v_cvt") && some.count == 1) {
      return fmt::format("{:.9g}", decode_float(f32, bits));
    }
    return bits < 4096 ? std::to_string(bits) : fmt::format("{:#x}", bits);
  }

  std::shared_ptr<Image> image_;
  amdgcn::Origins origins_;
};

}  // namespace
}  // namespace gcn

std::shared_ptr<const Program> decode(const std::shared_ptr<gcn::Image>& image,
                                      std::string_view kernel) {
  const std::vector<amdgcn::KernelMetadata> kernels = amdgcn::kernels_of(image->program);
  const auto found = std::ranges::find(kernels, kernel, &amdgcn::KernelMetadata::name);
  if (found == kernels.end() || image->program.steps.empty()) {
    throw Error(FindingKind::launch,
                fmt::format("the module has no code for a kernel named '{}'", kernel));
  }
  auto frontend = std::make_unique<gcn::WaveFrontend>(image, *found);
  auto program = std::make_shared<Program>();
  program->memory = &image->memory;
  program->warp_threads = gcn::wave_size;
  program->name = frontend->name;
  program->warp_bytes = frontend->kernel.registers().total * sizeof(gcn::VectorRegister);
  program->parameter_offsets = frontend->kernel.parameter_offsets();
  program->dynamic_shared_start = shared_base + found->lds_bytes;
  program->shared_names = gcn::lds_names_of(image->program, kernel);
  for (std::uint32_t step = 0; step < image->program.steps.size(); ++step) {
    program->steps.push_back(gcn::decode_step(*image, step, frontend->kernel.registers()));
  }
  const Refusal end = {FindingKind::out_of_bounds,
                       "the wave runs past this last instruction, because s_endpgm is missing"};
  program->steps.push_back({end});
  program->frontend = std::move(frontend);
  return program;
}

}  // namespace warpsmith::interp
