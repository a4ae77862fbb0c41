// Walks a kernel and the functions that it may call, and decodes each instruction.
#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "interp/machine/calls.hpp"
#include "interp/ptx/decoder.hpp"
#include "interp/ptx/ptx_frontend.hpp"
#include "ptx/ir/parser.hpp"

namespace warpsmith::interp {
namespace {

using ptx::Kind;
using ptx::Node;

DecoderTable table_of(std::initializer_list<void (*)(DecoderTable&)> families) {
  DecoderTable table;
  for (const auto add : families) {
    add(table);
  }
  return table;
}

Action decode_action(Decoder& in, Step& step) {
  static const DecoderTable computing = table_of({add_arithmetic, add_conversions});
  static const DecoderTable accessing = table_of({add_atomics, add_copies, add_loads_and_stores});
  static const DecoderTable others =
      table_of({add_control_flow, add_matrix_moves, add_mbarriers, add_mma, add_synchronization,
                add_tensor_maps, add_warp_operations, add_wgmma});
  const std::string_view opcode = in.opcode();
  const bool computes = computing.contains(opcode);
  step.is_plain = computes || accessing.contains(opcode);
  step.is_move = opcode == "mov";
  step.is_product = opcode == "wgmma";
  if (!step.is_plain && !others.contains(opcode)) {
    in.unsupported();
  }
  const DecoderTable& plain = computes ? computing : accessing;
  Action action = (step.is_plain ? plain : others).at(opcode)(in);
  if (computes) {
    step.flow =
        opcode == "selp" || opcode == "and" || opcode == "or" ? Flow::selects : Flow::computes;
  }
  in.finish();
  return action;
}

void refuse_preprocessor(Node statement) {
  if (ptx::needs_preprocessor(statement)) {
    throw Error(statement.diagnose(FindingKind::unsupported,
                                   "the CPU device does not run the preprocessor"));
  }
}

class ProgramDecoder {
 public:
  explicit ProgramDecoder(Program& program) : program_(program), symbols_(program) {}

  void decode(const ptx::FunctionView& kernel) {
    const ModuleImage& image = *program_.image;
    for (const Node statement : image.module.root().children()) {
      refuse_preprocessor(statement);
    }
    program_.kernel.name = kernel.name;
    decode_routine(program_.kernel, kernel);
    for (const ptx::Symbol* function : image.functions_in_tables) {
      symbols_.use_function(*function);
    }
    const std::vector<ptx::FunctionView> bodies = ptx::functions(image.module);
    while (const ptx::Symbol* function = symbols_.next_function()) {
      const auto body = std::ranges::find(bodies, function->name.text(), &ptx::FunctionView::name);
      if (body != bodies.end() && !body->is_kernel) {
        decode_routine(program_.functions.at(ModuleImage::address_of_function(*function)), *body);
      }
    }
    symbols_.finish();
  }

 private:
  void decode_routine(Routine& routine, const ptx::FunctionView& function) {
    symbols_.enter(routine, function);
    source_mark_ = NodeId::none;
    decode_block(function.body);
    program_.steps.push_back({return_or_exit, {}, function.body.last().id(), source_mark_});
  }

  void decode_block(Node block) {
    for (const Node statement : block.children()) {
      refuse_preprocessor(statement);
      if (statement.kind() == Kind::instruction) {
        program_.steps.push_back(decode_instruction(statement));
      } else if (statement.kind() == Kind::block) {
        decode_block(statement);
      } else if (statement.first().text() == ".loc") {
        source_mark_ = statement.id();
      }
    }
  }

  Step decode_instruction(Node instruction) {
    Step step = {{}, {}, instruction.id(), source_mark_};
    try {
      Decoder in(symbols_, instruction, step);
      step.guard = in.guard();
      step.registers.clear();
      step.action = decode_action(in, step);
    } catch (const Error& error) {
      step.action = Refusal{error.diagnostic().kind, error.diagnostic().message};
    }
    program_.has_products |= step.is_product;
    return step;
  }

  Program& program_;
  Symbols symbols_;
  NodeId source_mark_ = NodeId::none;
};

}  // namespace

std::shared_ptr<const Program> decode(std::shared_ptr<ModuleImage> image, std::string_view kernel) {
  const std::vector<ptx::FunctionView> kernels = ptx::kernels(image->module);
  const auto found = std::ranges::find(kernels, kernel, &ptx::FunctionView::name);
  if (found == kernels.end()) {
    throw Error(FindingKind::launch,
                fmt::format("{} has no kernel named '{}'", image->module.name(), kernel));
  }
  auto program = std::make_shared<Program>();
  program->memory = &image->memory;
  program->image = std::move(image);
  program->frontend = ptx_frontend(*program);
  ProgramDecoder(*program).decode(*found);
  return program;
}

}  // namespace warpsmith::interp
