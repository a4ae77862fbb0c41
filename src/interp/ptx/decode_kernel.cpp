// Walks a kernel and the functions that it may call, and decodes each instruction.
#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "interp/ptx/calls.hpp"
#include "interp/ptx/decoder.hpp"
#include "interp/ptx/ptx_frontend.hpp"
#include "interp/ptx/register_pool.hpp"
#include "interp/ptx/values/load_roles.hpp"
#include "ptx/ir/parser.hpp"
#include "warpsmith/support/text.hpp"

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

bool is_any_of(std::string_view opcode, Decoder::Words words) {
  return std::ranges::find(words, opcode) != words.end();
}

// Sets what follows from the opcode alone. A decoder may then change it.
void classify(Decoder& in, bool computes) {
  const std::string_view opcode = in.opcode();
  Instruction& facts = in.facts();
  facts.is_move = opcode == "mov";
  facts.repacks =
      is_any_of(opcode, {"mov", "selp", "prmt", "bfi", "bfe", "shl", "shr", "shf", "and", "or"}) ||
      (opcode == "cvt" && !in.has("f16") && !in.has("f32") && !in.has("f64"));
  facts.is_product = opcode == "wgmma";
  facts.is_aligned = in.has("aligned") || (opcode == "bar" && !in.has("warp"));
  if (is_any_of(opcode, {"selp", "and", "or"})) {
    facts.flow = Flow::selects;
  } else if (is_any_of(opcode, {"add", "sub", "mul", "mad", "fma", "min", "max"})) {
    facts.flow = Flow::calculates;
  } else if (computes) {
    facts.flow = Flow::moves;
  }
  if (is_any_of(opcode, {"mov", "cvt", "cvta", "mapa", "sub"})) {
    facts.address_sources = 1;
  } else if (is_any_of(opcode, {"add", "mad", "or", "xor"})) {
    facts.address_sources = 3;
  }
}

// The device functions that have a body, by their own names and by those that `.alias` gives them.
std::map<std::string_view, ptx::FunctionView> functions_by_name(const ptx::Module& module) {
  std::map<std::string_view, ptx::FunctionView> functions;
  for (const ptx::FunctionView& function : ptx::functions(module)) {
    if (!function.is_kernel) {
      functions.emplace(function.name, function);
    }
  }
  for (const Node statement : module.root().children()) {
    const Node word = statement.first();
    const auto original = word.text() == ".alias" ? functions.find(word.next().next().next().text())
                                                  : functions.end();
    if (original != functions.end()) {
      functions.insert_or_assign(word.next().text(), original->second);
    }
  }
  return functions;
}

Action decode_action(Decoder& in, Step& step) {
  static const DecoderTable computing = table_of({add_arithmetic, add_conversions});
  static const DecoderTable accessing =
      table_of({add_atomics, add_copies, add_launch_control, add_loads_and_stores});
  static const DecoderTable others =
      table_of({add_control_flow, add_matrix_moves, add_mbarriers, add_mma, add_synchronization,
                add_tcgen05, add_tensor_maps, add_warp_operations, add_wgmma});
  const std::string_view opcode = in.opcode();
  const bool computes = computing.contains(opcode);
  step.is_plain = computes || accessing.contains(opcode);
  classify(in, computes);
  if (!step.is_plain && !others.contains(opcode)) {
    in.unsupported();
  }
  const DecoderTable& plain = computes ? computing : accessing;
  return in.finish((step.is_plain ? plain : others).at(opcode)(in));
}

void note_steering(std::string_view opcode, const Step& step, Instruction& facts) {
  if (is_any_of(opcode, {"bra", "brx", "call", "ret", "exit"})) {
    facts.steering.push_back(step.guard.slot);
    for (const RegisterUse& operand : facts.registers) {
      facts.steering.push_back(operand.slot);
    }
  }
}

void refuse_preprocessor(Node statement) {
  if (ptx::needs_preprocessor(statement)) {
    throw Error(statement.diagnose(FindingKind::unsupported,
                                   "the CPU device does not run the preprocessor"));
  }
}

bool is_newer_than_decoders(const ptx::Module& module) {
  const Node directive = ptx::find_directive(module.root(), ".version");
  std::string_view major = directive ? directive.last().text() : "";
  const std::string_view minor = cut(major, ".");
  return std::pair(parse_number<int>(major).value_or(0), parse_number<int>(minor).value_or(0)) >
         std::pair(9, 0);
}

bool is_older_than_hopper(const ptx::Module& module) {
  return std::ranges::any_of(ptx::items(ptx::find_directive(module.root(), ".target")),
                             [](Node word) {
                               const std::optional<Target> target = Target::find(word.text());
                               return target && target->sm() < 90;
                             });
}

// A decoder blames an operand when it takes a new form for an old one. The module has passed
// `check`, so the operand is not at fault.
Refusal refusal_of(Node instruction, const Diagnostic& reason, const ptx::Module& module) {
  if (reason.kind == FindingKind::operand && is_newer_than_decoders(module)) {
    return {FindingKind::unsupported,
            fmt::format("the CPU device cannot run '{}' with these operands",
                        ptx::InstructionView(instruction).spelling())};
  }
  return {reason.kind, reason.message};
}

std::uint32_t declared_local_bytes(const ptx::FunctionView& kernel) {
  std::uint64_t bytes = 0;
  for (const Node statement : kernel.body.children()) {
    if (statement.kind() == Kind::declaration) {
      for (const ptx::VariableView& variable : ptx::variables(statement)) {
        bytes += variable.space == Space::local ? variable.bytes() : 0;
      }
    }
  }
  return static_cast<std::uint32_t>(std::min(bytes, max_stack_bytes));
}

class ProgramDecoder {
 public:
  explicit ProgramDecoder(PtxProgram& program) : program_(program), symbols_(program) {}

  void decode(const ptx::FunctionView& kernel) {
    const ModuleImage& image = *program_.image;
    for (const Node statement : image.module.root().children()) {
      refuse_preprocessor(statement);
    }
    program_.name = kernel.name;
    program_.predates_dependent_launch = is_older_than_hopper(image.module);
    decode_routine(program_.kernel, kernel);
    for (const ptx::Symbol* function : image.functions_in_tables) {
      symbols_.use_function(*function);
    }
    const auto bodies = functions_by_name(image.module);
    std::map<std::string_view, const Routine*> decoded;
    while (const ptx::Symbol* function = symbols_.next_function()) {
      const auto body = bodies.find(function->name.text());
      if (body == bodies.end()) {
        continue;
      }
      Routine& routine = program_.functions.at(ModuleImage::address_of_function(*function));
      if (const auto [first, is_new] = decoded.try_emplace(body->second.name, &routine); is_new) {
        decode_routine(routine, body->second);
      } else {
        routine = *first->second;
      }
    }
    symbols_.finish();
    find_load_roles(program_);
    if (program_.most_registers_asked > 0) {
      program_.entry_registers = entry_registers(kernel, program_.most_registers_asked);
    }
    program_.registers = program_.entry_registers.value_or(
        entry_registers(kernel, program_.registers).value_or(program_.registers));
    program_.local_bytes = declared_local_bytes(kernel);
    program_.warp_bytes = program_.slot_count * sizeof(Row);
  }

 private:
  void decode_routine(Routine& routine, const ptx::FunctionView& function) {
    symbols_.enter(routine, function);
    source_mark_ = NodeId::none;
    decode_block(function.body);
    program_.steps.push_back({return_or_exit});
    program_.instructions.push_back({function.body.last().id(), source_mark_});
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
    Step step;
    Instruction& facts =
        program_.instructions.emplace_back(Instruction{instruction.id(), source_mark_});
    try {
      Decoder in(symbols_, instruction, facts);
      step.guard = in.guard();
      facts.registers.clear();
      step.action = decode_action(in, step);
      note_steering(in.opcode(), step, facts);
    } catch (const Error& error) {
      step.action = refusal_of(instruction, error.diagnostic(), program_.image->module);
      facts = {instruction.id(), source_mark_};
    }
    program_.has_products |= facts.is_product;
    return step;
  }

  PtxProgram& program_;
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
  auto program = std::make_shared<PtxProgram>();
  program->memory = &image->memory;
  program->constants = &image->constants;
  program->image = std::move(image);
  program->frontend = ptx_frontend(*program);
  ProgramDecoder(*program).decode(*found);
  return program;
}

}  // namespace warpsmith::interp
