// Walks a kernel's statements, and gives each instruction to its family.
#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "interp/barriers.hpp"
#include "interp/findings.hpp"
#include "interp/ptx/decoder.hpp"

namespace warpsmith::interp {
namespace {

using ptx::Kind;
using ptx::Node;

constexpr std::uint64_t max_parameter_bytes = 32764;

Action finding(std::string kind, std::string message) {
  return [kind = std::move(kind), message = std::move(message)](Execution& execution) {
    report(execution.cluster, execution.site(), kind, message);
  };
}

Action decode_branch(Decoder& in) {
  in.take("uni");
  return [target = in.label()](Execution& execution) {
    for_each_lane(execution.lanes, [&](unsigned lane) { execution.warp.next_step[lane] = target; });
    execution.lanes = 0;
  };
}

Action decode_exit(Decoder& in) {
  in.take("uni");
  return exit_lanes;
}

const DecoderTable& decoders() {
  static const DecoderTable table = [] {
    DecoderTable all = {{"bra", decode_branch}, {"ret", decode_exit}, {"exit", decode_exit}};
    all["trap"] = [](Decoder& /*in*/) {
      return finding("trap", "the kernel trapped");
    };
    add_arithmetic(all);
    add_bulk_copies(all);
    add_conversions(all);
    add_loads_and_stores(all);
    add_matrix_operations(all);
    add_synchronization(all);
    add_warp_operations(all);
    return all;
  }();
  return table;
}

std::uint32_t count_instructions(Node statement) {
  if (statement.kind() != Kind::block) {
    return statement.kind() == Kind::instruction ? 1 : 0;
  }
  std::uint32_t count = 0;
  for (const Node child : statement.children()) {
    count += count_instructions(child);
  }
  return count;
}

class KernelDecoder {
 public:
  explicit KernelDecoder(Program& program) : program_(program), symbols_(program) {}

  void decode(const ptx::FunctionView& kernel) {
    for (const Node statement : program_.module->root().children()) {
      declare(statement);
    }
    symbols_.open_scope();
    program_.parameter_offsets = kernel.parameter_offsets();
    if (program_.parameter_offsets.back() > max_parameter_bytes) {
      throw Error(kernel.node.diagnose(
          "limit",
          fmt::format("a kernel's parameters take at most {} bytes", max_parameter_bytes)));
    }
    for (std::size_t i = 0; i < kernel.parameters.size(); ++i) {
      symbols_.declare_parameter(kernel.parameters[i], program_.parameter_offsets[i]);
    }
    decode_block(kernel.body);
    program_.steps.push_back({exit_lanes, {}, kernel.body.last().id(), source_mark_});
    symbols_.finish();
  }

 private:
  void declare(Node statement) {
    if (statement.kind() == Kind::preprocessor && statement.first().text() == "#") {
      throw Error(
          statement.diagnose("unsupported", "the CPU device does not run the preprocessor"));
    }
    if (statement.kind() == Kind::declaration) {
      for (const ptx::VariableView& variable : ptx::variables(statement)) {
        symbols_.declare(variable);
      }
    }
  }

  void decode_block(Node block) {
    symbols_.open_scope();
    auto step = static_cast<std::uint32_t>(program_.steps.size());
    for (const Node statement : block.children()) {
      if (statement.kind() == Kind::label) {
        symbols_.declare_label(statement.first(), step);
      }
      step += count_instructions(statement);
    }
    for (const Node statement : block.children()) {
      if (statement.kind() == Kind::instruction) {
        program_.steps.push_back(decode_instruction(statement));
      } else if (statement.kind() == Kind::block) {
        decode_block(statement);
      } else if (statement.first().text() == ".loc") {
        source_mark_ = statement.id();
      } else {
        declare(statement);
      }
    }
    symbols_.close_scope();
  }

  Step decode_instruction(Node instruction) {
    Step step = {{}, {}, instruction.id(), source_mark_};
    try {
      Decoder in(symbols_, instruction);
      step.guard = in.guard();
      const auto found = decoders().find(in.opcode());
      if (found == decoders().end()) {
        in.unsupported();
      }
      step.action = found->second(in);
      in.finish();
    } catch (const Error& error) {
      step.action = finding(error.diagnostic().kind, error.diagnostic().message);
    }
    return step;
  }

  Program& program_;
  Symbols symbols_;
  NodeId source_mark_ = NodeId::none;
};

}  // namespace

std::shared_ptr<const Program> decode(std::shared_ptr<const ptx::Module> module,
                                      std::string_view kernel) {
  const std::vector<ptx::FunctionView> kernels = ptx::kernels(*module);
  const auto found = std::ranges::find(kernels, kernel, &ptx::FunctionView::name);
  if (found == kernels.end()) {
    throw Error("launch", fmt::format("{} has no kernel named '{}'", module->name(), kernel));
  }
  auto program = std::make_shared<Program>();
  program->module = std::move(module);
  KernelDecoder(*program).decode(*found);
  return program;
}

std::span<const std::uint64_t> parameter_offsets(const Program& program) {
  return program.parameter_offsets;
}

std::uint32_t static_shared_bytes(const Program& program) {
  return program.dynamic_shared_start - shared_base;
}

}  // namespace warpsmith::interp
