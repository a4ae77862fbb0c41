// Runs a vector operation in every lane: selects its sources, and writes its result.
#include <algorithm>
#include <numeric>

#include "interp/amdgcn/decoder.hpp"
#include "interp/amdgcn/float_mode.hpp"
#include "interp/amdgcn/operations.hpp"
#include "support/affixes.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::interp::gcn {
namespace {

namespace scalar = amdgcn::scalar;
namespace spec = amdgcn::spec;

// The whole result, or half of a packed one.
struct Part {
  std::vector<Source> sources;
  unsigned shift = 0;
  unsigned width = 32;
};

void clamp_pairs(Lanes& pairs, Type type, std::uint32_t mode) {
  const unsigned width = 8 * size_of(type);
  const Narrowing clamping = {.type = type, .clamps = true};
  Lanes low = pairs;
  Lanes high;
  std::ranges::transform(pairs, high.begin(), [&](Bits bits) { return bits >> width; });
  for (Lanes* half : {&low, &high}) {
    widen(*half, type, mode);
    clamping.apply(*half, mode);
  }
  std::ranges::transform(low, high, pairs.begin(), [&](Bits a, Bits b) { return a | b << width; });
}

struct VectorStep {
  void operator()(Execution& execution) const {
    Wave& wave = wave_of(execution);
    WaveMask lanes = wave.exec();
    const std::uint32_t mode = wave.mode & ~(flushes ? keeps_f32_subnormals : 0);
    const HostRounding rounding(mode, narrowing.type);
    Lanes merged = {};
    Inputs inputs;
    for (const Part& part : parts) {
      lanes &= read(execution, part, mode, inputs);
      compute(part, mode, inputs, merged);
    }
    if (mask || writes_exec) {
      Lanes flags = merged;
      if (operation->flag) {
        operation->flag->run(inputs, flags, wave_size);
      }
      write_mask(wave, flags, lanes);
    }
    if (result) {
      write(wave, result->first + index_offset(execution, 3, *result), merged, lanes);
    }
  }

  // After s_set_gpr_idx_on, m0 holds an offset, and a bit for each operand that it applies to.
  static int index_offset(const Execution& execution, std::size_t operand, Range registers) {
    const Wave& wave = wave_of(execution);
    const Bits m0 = wave.is_indexing ? wave.scalar(scalar::m0) : 0;
    const int offset = (m0 >> (12 + operand) & 1U) != 0 ? static_cast<int>(m0 & 0xFFU) : 0;
    if (registers.first + offset + registers.count > std::ssize(wave.vectors)) {
      stop(execution.cluster, site_of(execution),
           {FindingKind::out_of_bounds,
            "the register number plus the index is beyond the kernel's VGPRs",
            "check the index of s_set_gpr_idx_on"});
    }
    return offset;
  }

  WaveMask read(const Execution& execution, const Part& part, std::uint32_t mode,
                Inputs& inputs) const {
    const Wave& wave = wave_of(execution);
    WaveMask lanes = ~WaveMask{0};
    for (std::size_t i = 0; i < part.sources.size(); ++i) {
      const Source& source = part.sources[i];
      const bool is_indexed = source.kind == Source::Kind::vector && i < 3;
      source.read(wave, inputs.at(i), wave_size,
                  is_indexed ? index_offset(execution, i, {false, source.first, source.count}) : 0);
      if (i == 0 && dpp) {
        lanes = dpp->apply(inputs[0], wave.exec());
      }
      if (operation->value.takes_real.at(i)) {
        widen(inputs.at(i), source.type, mode);
      }
    }
    if (takes_lane) {
      std::iota(inputs[2].begin(), inputs[2].end(), 0);
    }
    return lanes;
  }

  void compute(const Part& part, std::uint32_t mode, const Inputs& inputs, Lanes& merged) const {
    const Function& function = operation->value;
    Lanes values;
    function.run(inputs, values, wave_size);
    if (function.gives_real) {
      narrowing.apply(values, mode);
    } else if (narrowing.clamps && operation->pair_type) {
      clamp_pairs(values, *operation->pair_type, mode);
    } else if (narrowing.clamps && function.may_saturate) {
      const I64 span = I64{1} << (8 * size_of(narrowing.type));
      const I64 least = function.is_signed ? -span / 2 : 0;
      std::ranges::transform(values, values.begin(), [&](Bits bits) {
        return std::clamp(static_cast<I64>(bits), least, least + span - 1);
      });
    }
    const Bits field = low_bits(std::min(part.width, result_bits));
    for (unsigned lane = 0; lane < wave_size; ++lane) {
      const Bits bits = values[lane] & field;
      merged[lane] |= (extends_sign ? static_cast<Bits>(sign_extended(bits, part.width)) : bits)
                      << part.shift;
    }
  }

  void write_mask(Wave& wave, const Lanes& flags, WaveMask lanes) const {
    WaveMask bits = 0;
    for_each_active(lanes, [&](unsigned lane) { bits |= (flags[lane] & 1U) << lane; });
    if (mask) {
      wave.set_scalar(mask->first, 2, bits);
    }
    if (writes_exec) {
      wave.set_scalar(scalar::exec, 2, bits);
    }
  }

  void write(Wave& wave, int first, const Lanes& values, WaveMask lanes) const {
    for (int i = 0; i < result->count; ++i) {
      VectorRegister& to = wave.vectors[first + i];
      for_each_active(lanes, [&](unsigned lane) {
        to[lane] = (to[lane] & kept) | static_cast<U32>(values[lane] >> (32 * i));
      });
    }
  }

  const Operation* operation = nullptr;
  std::vector<Part> parts;
  std::optional<Dpp> dpp;
  Narrowing narrowing = {b32};
  std::optional<Range> result;
  std::optional<Range> mask;
  unsigned result_bits = 32;
  U32 kept = 0;  // A mask of the result's old bits that are preserved.
  bool extends_sign = false;
  bool flushes = false;
  bool takes_lane = false;
  bool writes_exec = false;
};

void select(Source& source, unsigned width, unsigned index) {
  source.width = width;
  source.shift = index * width;
}

// The width and the index of "BYTE_2", "WORD_1" or "DWORD".
std::pair<unsigned, unsigned> selection_of(std::string_view word) {
  if (word == "DWORD") {
    return {32, 0};
  }
  return {word.starts_with("BYTE") ? 8 : 16, word.back() - '0'};
}

void write_part(VectorStep& step, unsigned width, unsigned index, bool keeps_rest) {
  Part& part = step.parts[0];
  part.width = width;
  part.shift = index * width;
  step.kept = keeps_rest ? static_cast<U32>(~(low_bits(width) << part.shift)) : 0;
}

void take_sdwa(Decoder& in, VectorStep& step) {
  std::vector<Source>& sources = step.parts[0].sources;
  for (std::size_t i = 0; i < 2 && i < sources.size(); ++i) {
    const auto [width, index] =
        selection_of(in.take_word(i == 0 ? "src0_sel" : "src1_sel", "DWORD"));
    select(sources[i], width, index);
  }
  const auto [width, index] = selection_of(in.take_word("dst_sel", "DWORD"));
  const std::string_view unused = in.take_word("dst_unused", "UNUSED_PRESERVE");
  if (width < 32) {
    write_part(step, width, index, unused == "UNUSED_PRESERVE");
    step.extends_sign = unused == "UNUSED_SEXT";
  }
}

void take_halves(Decoder& in, VectorStep& step) {
  const unsigned width = 8 * size_of(step.narrowing.type);
  const std::array selected = {in.take_bits("op_sel"), in.take_bits("op_sel_hi", 7)};
  const std::array negated = {in.take_bits("neg_lo"), in.take_bits("neg_hi")};
  step.parts.push_back(step.parts[0]);
  for (unsigned half = 0; half < 2; ++half) {
    Part& part = step.parts[half];
    part.width = width;
    part.shift = half * width;
    for (std::size_t i = 0; i < part.sources.size(); ++i) {
      select(part.sources[i], width, selected.at(half) >> i & 1U);
      part.sources[i].is_negated = (negated.at(half) >> i & 1U) != 0;
    }
  }
  if (in.name() == "v_pk_mov_b32") {
    step.parts[1].sources = {step.parts[0].sources[1]};
  }
}

// op_sel_hi says which sources are halves. The others are f32.
void take_mixed(Decoder& in, VectorStep& step) {
  const unsigned selected = in.take_bits("op_sel");
  const unsigned halves = in.take_bits("op_sel_hi");
  for (unsigned i = 0; i < 3; ++i) {
    Source& source = step.parts[0].sources[i];
    const amdgcn::Operand& operand = *in.operands()[i + 1].operand;
    if ((halves >> i & 1U) != 0) {
      select(source, 16, selected >> i & 1U);
      continue;
    }
    source.type = f32;
    if (operand.kind == amdgcn::Operand::Kind::real) {
      source.constant = std::bit_cast<U32>(static_cast<float>(operand.real));
    }
  }
  step.narrowing.type = in.name().ends_with("f16") ? f16 : f32;
  if (step.narrowing.type == f16) {
    write_part(step, 16, in.name() == "v_fma_mixhi_f16" ? 1 : 0, true);
  }
}

// The bit of op_sel after those of the sources picks the half of the result.
void take_op_sel(Decoder& in, VectorStep& step) {
  const unsigned selected = in.take_bits("op_sel");
  std::vector<Source>& sources = step.parts[0].sources;
  const std::size_t count = in.operands().size() - 1;
  for (std::size_t i = 0; i < count; ++i) {
    if ((selected >> i & 1U) != 0) {
      select(sources[i], 16, 1);
    }
  }
  const bool packs_bytes = in.name().starts_with("v_ashr_pk") || in.name().ends_with("8_f32");
  if (step.result_bits == 16 || packs_bytes) {
    write_part(step, 16, selected >> count & 1U, true);
  }
}

void take_operands(Decoder& in, VectorStep& step) {
  std::vector<Source>& sources = step.parts.emplace_back().sources;
  for (const BoundOperand& bound : in.operands()) {
    if (!bound.spec->is_written) {
      sources.push_back(in.source(bound));
    } else if (const Range registers = in.range(bound); registers.is_scalar) {
      step.mask = registers;
    } else {
      step.result = registers;
      step.narrowing.type = type_of(bound);
      step.result_bits = registers.count > 1 ? 64 : 8 * size_of(step.narrowing.type);
      step.parts[0].width = step.result_bits;
    }
  }
  const std::size_t arity = step.operation->value.arity;
  if (sources.size() < arity && in.operands()[0].spec->is_read) {
    sources.push_back(in.source(in.operands()[0]));
  }
  // Any remaining input is an implicit vcc, a truth table, or a carry of 0.
  Source last;
  last.constant = in.take_number("bitop3");
  if (in.reads_implicitly(scalar::vcc) && in.name().starts_with("v_div_fmas")) {
    last.kind = Source::Kind::mask;
    last.first = scalar::vcc;
    last.count = 2;
  }
  sources.resize(std::max(sources.size(), arity), last);
}

}  // namespace

Action decode_vector_alu(Decoder& in) {
  std::string_view name = in.name();
  const bool is_packed = remove_prefix(name, "v_pk_");
  VectorStep step;
  step.writes_exec = remove_prefix(name, "v_cmpx_");
  const std::string_view prefix = step.writes_exec ? "v_cmp_" : "v_";
  remove_prefix(name, "v_");
  step.operation = operations_of(in.gpu()).find(std::string(prefix).append(name));
  if (step.operation == nullptr) {
    in.unsupported();
  }
  take_operands(in, step);
  const spec::Shape& shape = *in.match().form->shape;
  if (is_packed) {
    take_halves(in, step);
  } else if (name.starts_with("fma_mix")) {
    take_mixed(in, step);
  } else if (shape.encoding == spec::Encoding::sdwa) {
    take_sdwa(in, step);
  } else if (shape.rules.has(spec::Rule::selects_result)) {
    take_op_sel(in, step);
  }
  if (in.match().is_dpp) {
    step.dpp = take_dpp(in);
  }
  const Function& function = step.operation->value;
  if (function.gives_real) {
    step.narrowing.factor = static_cast<double>(in.take_number("mul", 1)) /
                            static_cast<double>(in.take_number("div", 1));
  }
  // A conversion to an integer always saturates, and a comparison's clamp only signals.
  const bool is_idle = name.starts_with("cvt_") || !step.result;
  step.narrowing.clamps =
      (function.gives_real || function.may_saturate || is_idle) && in.take_flag("clamp");
  step.takes_lane = name.starts_with("mbcnt");
  step.flushes = in.match().unit == amdgcn::Unit::transcendental || name.starts_with("mad") ||
                 name.starts_with("mac");
  return step;
}

}  // namespace warpsmith::interp::gcn
