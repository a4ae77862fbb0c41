// The scalar ALU, which computes one result for the whole wave.
#include <algorithm>
#include <cstdlib>

#include "interp/amdgcn/decoder.hpp"
#include "interp/amdgcn/operations.hpp"
#include "support/affixes.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::interp::gcn {
namespace {

namespace scalar = amdgcn::scalar;

bool overflows(I64 exact) {
  return exact != static_cast<I32>(exact);
}

void add_sums(OperationTable& table) {
  const auto sum = [](U32 a, U32 b) {
    return a + b;
  };
  const auto difference = [](U32 a, U32 b) {
    return a - b;
  };
  table.add("s_add_u32", {sum, [](U32 a, U32 b) { return a + b < a; }});
  table.add("s_sub_u32", {difference, [](U32 a, U32 b) { return a < b; }});
  table.add("s_add_i32 s_addk_i32", {sum, [](I32 a, I32 b) { return overflows(I64{a} + b); }});
  table.add("s_sub_i32", {difference, [](I32 a, I32 b) { return overflows(I64{a} - b); }});
  table.add("s_addc_u32", {[](U32 a, U32 b, U32 carry) { return a + b + carry; },
                           [](U32 a, U32 b, U32 carry) { return (U64{a} + b + carry) >> 32U; }});
  table.add("s_subb_u32", {[](U32 a, U32 b, U32 borrow) { return a - b - borrow; },
                           [](U32 a, U32 b, U32 borrow) { return a < U64{b} + borrow; }});
  for (const unsigned shift : {1, 2, 3, 4}) {
    table.add("s_lshl" + std::to_string(shift) + "_add_u32",
              {[shift](U32 a, U32 b) { return (a << shift) + b; },
               [shift](U32 a, U32 b) { return ((U64{a} << shift) + b) >> 32U != 0; }});
  }
  table.add("s_mul_i32 s_mulk_i32", [](U32 a, U32 b) { return a * b; });
  table.add("s_mul_hi_u32 v_mul_hi_u32", [](U32 a, U32 b) { return U64{a} * b >> 32U; });
  table.add("s_mul_hi_i32 v_mul_hi_i32", [](I32 a, I32 b) { return I64{a} * b >> 32U; });
  table.add("s_abs_i32", [](I32 a) { return std::abs(I64{a}); });
  table.add("s_absdiff_i32", [](U32 a, U32 b) { return std::abs(I64{static_cast<I32>(a - b)}); });
}

template <class T>
void add_ordered(OperationTable& table, std::string_view suffix) {
  table.add("s_min", {[](T a, T b) { return std::min(a, b); }, [](T a, T b) { return a < b; }},
            suffix);
  table.add("s_max", {[](T a, T b) { return std::max(a, b); }, [](T a, T b) { return a > b; }},
            suffix);
  for (const std::string_view prefix : {"s_cmp_", "s_cmpk_"}) {
    add_comparisons<T>(table, prefix, {"f", "lt", "eq", "le", "gt", "lg", "ge"}, suffix);
  }
}

template <class T>
T any_in_quads(T value, bool packs) {
  T result = 0;
  for (unsigned quad = 0; quad < bits_in<T> / 4; ++quad) {
    const T marked = packs ? T{1} << quad : T{0xF} << (4 * quad);
    result |= (value >> (4 * quad) & 0xFU) != 0 ? marked : 0;
  }
  return result;
}

template <class T>
void add_bit_operations(OperationTable& table, const std::string& width) {
  using Signed = std::make_signed_t<T>;
  const std::string suffix = "_b" + width;
  const auto add = [&](std::string_view names, Function value) {
    table.add(names, std::move(value), suffix);
  };
  add("s_mov v_mov", [](T a) { return a; });
  add("s_not v_not", [](T a) { return ~a; });
  add("s_and v_and", [](T a, T b) { return a & b; });
  add("s_or v_or", [](T a, T b) { return a | b; });
  add("s_xor v_xor", [](T a, T b) { return a ^ b; });
  add("s_xnor v_xnor", [](T a, T b) { return ~(a ^ b); });
  add("s_nand", [](T a, T b) { return ~(a & b); });
  add("s_nor", [](T a, T b) { return ~(a | b); });
  add("s_andn1", [](T a, T b) { return ~a & b; });
  add("s_andn2", [](T a, T b) { return a & ~b; });
  add("s_orn1", [](T a, T b) { return ~a | b; });
  add("s_orn2", [](T a, T b) { return a | ~b; });
  add("s_cselect s_cmov", [](T a, T b, T scc) { return scc != 0 ? a : b; });
  add("s_lshl", [](T a, T b) { return a << b % bits_in<T>; });
  add("s_lshr", [](T a, T b) { return a >> b % bits_in<T>; });
  add("s_bfm v_bfm", [](T a, T b) { return ((T{1} << a % bits_in<T>)-1) << b % bits_in<T>; });
  add("s_bitset0", [](T bit, T old) { return old & ~(T{1} << bit % bits_in<T>); });
  add("s_bitset1", [](T bit, T old) { return old | T{1} << bit % bits_in<T>; });
  add("s_bitcmp0", [](T a, T bit) { return ~a >> bit % bits_in<T> & 1U; });
  add("s_bitcmp1", [](T a, T bit) { return a >> bit % bits_in<T> & 1U; });
  add("s_brev v_bfrev", reversed<T>);
  add("s_bcnt0_i32", [](T a) { return std::popcount(~a); });
  add("s_bcnt1_i32", [](T a) { return std::popcount(a); });
  add("s_ff0_i32", [](T a) { return lowest_one(~a); });
  add("s_ff1_i32 v_ffbl", lowest_one<T>);
  add("s_flbit_i32", leading_zeros<T>);
  add("s_wqm", [](T a) { return any_in_quads(a, false); });
  add("s_quadmask", [](T a) { return any_in_quads(a, true); });
  table.add("s_ashr_i", [](Signed a, U32 b) { return a >> b % bits_in<T>; }, width);
  table.add("s_bfe_u", [](T a, U32 b) { return bit_field(a, b, b >> 16U & 0x7FU); }, width);
  table.add("s_bfe_i", [](Signed a, U32 b) { return bit_field(a, b, b >> 16U & 0x7FU); }, width);
}

U64 replicated(U32 value) {
  U64 result = 0;
  for (unsigned i = 0; i < 32; ++i) {
    result |= (value >> i & 1U) * U64{3} << (2 * i);
  }
  return result;
}

struct ScalarStep {
  void operator()(Execution& execution) const {
    Wave& wave = wave_of(execution);
    Inputs inputs;
    for (std::size_t i = 0; i < sources.size(); ++i) {
      inputs.at(i)[0] = sources[i].value(wave);
    }
    Lanes results;
    operation->value.run(inputs, results, 1);
    const Bits value = results[0] & low_bits(32 * (result ? result->count : 1));
    if (result) {
      wave.set_scalar(result->first, result->count, saves_exec ? wave.exec() : value);
    }
    if (writes_exec) {
      wave.set_scalar(scalar::exec, 2, value);
    }
    if (operation->flag) {
      operation->flag->run(inputs, results, 1);
      wave.scc = results[0] != 0;
    } else if (writes_scc) {
      wave.scc = value != 0;
    }
  }

  const Operation* operation = nullptr;
  std::vector<Source> sources;
  std::optional<Range> result;
  bool writes_scc = false;
  bool writes_exec = false;
  bool saves_exec = false;
};

Source scalar_source(int first, int count) {
  Source source;
  source.kind = Source::Kind::scalar;
  source.first = first;
  source.count = count;
  return source;
}

// m0 is added to the number of the source, or of the result.
Action decode_relative_move(const Decoder& in) {
  const bool moves_source = in.name().starts_with("s_movrels");
  return [moves_source, to = in.range("sdst"), from = in.source("ssrc")](Execution& execution) {
    Wave& wave = wave_of(execution);
    const Bits number = (moves_source ? from.first : to.first) + wave.scalar(scalar::m0);
    if (number + to.count > scalar::flat_scratch) {
      stop(execution.cluster, site_of(execution),
           {FindingKind::out_of_bounds, "the register number plus m0 is beyond the last SGPR",
            "check the index in m0"});
    }
    const auto moved = static_cast<int>(number);
    wave.set_scalar(moves_source ? to.first : moved, to.count,
                    moves_source ? wave.scalar(moved, to.count) : from.value(wave));
  };
}

}  // namespace

void add_scalar_operations(OperationTable& table) {
  add_sums(table);
  add_ordered<I32>(table, "_i32");
  add_ordered<U32>(table, "_u32");
  add_comparisons<U64>(table, "s_cmp_", {"f", "lt", "eq", "le", "gt", "lg"}, "_u64");
  add_bit_operations<U32>(table, "32");
  add_bit_operations<U64>(table, "64");
  table.add("s_movk_i32", [](U32 a) { return a; });
  table.add("s_cmovk_i32", [](U32 a, U32 old, U32 scc) { return scc != 0 ? a : old; });
  table.add("s_sext_i32_i8", [](U32 a) { return sign_extended(a, 8); });
  table.add("s_sext_i32_i16", [](U32 a) { return sign_extended(a, 16); });
  table.add("s_flbit_i32 v_ffbh_i32", leading_sign_bits<I32>);
  table.add("s_flbit_i32_i64", leading_sign_bits<I64>);
  table.add("s_bitreplicate_b64_b32", replicated);
  table.add("s_pack_ll_b32_b16", [](U32 a, U32 b) { return (a & 0xFFFFU) | b << 16U; });
  table.add("s_pack_lh_b32_b16", [](U32 a, U32 b) { return (a & 0xFFFFU) | (b & 0xFFFF0000U); });
  table.add("s_pack_hh_b32_b16", [](U32 a, U32 b) { return a >> 16U | (b & 0xFFFF0000U); });
}

Action decode_scalar_alu(Decoder& in) {
  std::string_view name = in.name();
  if (name.starts_with("s_movrel")) {
    return decode_relative_move(in);
  }
  ScalarStep step;
  step.saves_exec = remove_suffix(name, "_saveexec_b64");
  step.writes_exec = step.saves_exec || remove_suffix(name, "_wrexec_b64");
  step.writes_scc = in.writes_implicitly(scalar::scc);
  step.operation =
      operations_of(in.gpu()).find(std::string(name) + (step.writes_exec ? "_b64" : ""));
  if (step.operation == nullptr) {
    in.unsupported();
  }
  for (const BoundOperand& bound : in.operands()) {
    if (bound.spec->is_written) {
      step.result = in.range(bound);
      continue;
    }
    Source& source = step.sources.emplace_back(in.source(bound));
    source.is_sign_extended = bound.spec->name == "simm16";
    source.width = source.is_sign_extended ? 16 : 64;
  }
  if (step.result && in.operands()[0].spec->is_read) {
    step.sources.push_back(in.source(in.operands()[0]));
  }
  if (step.writes_exec) {
    step.sources.push_back(scalar_source(scalar::exec, 2));
  }
  if (in.reads_implicitly(scalar::scc)) {
    step.sources.push_back(scalar_source(scalar::scc, 1));
  }
  return step;
}

}  // namespace warpsmith::interp::gcn
