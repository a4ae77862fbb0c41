// The mistakes that a writer might make in a valid line.
#include "amdgcn/sweep.hpp"
#include "support/affixes.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::test::amdgcn_sweep {
namespace {

constexpr std::string_view named_registers =
    "vcc vcc_lo vcc_hi exec exec_lo exec_hi m0 flat_scratch flat_scratch_lo xnack_mask ttmp3 "
    "ttmp[2:3] ttmp[4:7] ttmp[8:15] src_scc src_vccz src_execz src_shared_base src_private_limit "
    "src_pops_exiting_wave_id lds_direct null off s101 v255";

constexpr std::string_view constants =
    "0 1 64 65 -16 -17 255 1234 0x3c00 0x3f80 0x3118 0x8000 0xffff 0xfff0 65536 -32768 -32769 "
    "0x3f800000 0x3e22f983 0x3c003c00 0xffffffff 0xfffffff0 0x80000000 0x100000000 -2147483649 "
    "0x3ff00000 0x3ff0000000000000 0.0 -0.0 0.5 1.0 -4.0 1.5 0.1 0.15915494 0.15915494309189532 "
    "65504.0 70000.0 1e-7 1e-40 1e39 later later+4 later@rel32@lo";

constexpr std::string_view fields =
    "vmcnt(64) lgkmcnt(16) expcnt(8) lgkmcnt_sat(99) vscnt(0) hwreg(63) hwreg(64) hwreg(1,31,32) "
    "hwreg(1,32,1) hwreg(1,0,0) hwreg(1,0) hwreg(HW_REG_XCC_ID) hwreg(HW_REG_HW_ID1) sendmsg(16) "
    "sendmsg(15,7,3) sendmsg(2,GS_OP_CUT) sendmsg(MSG_GS) sendmsg(MSG_GS,GS_OP_NOP) "
    "sendmsg(MSG_GS,1,3) sendmsg(MSG_GS_DONE,GS_OP_NOP,0) sendmsg(MSG_INTERRUPT,0) "
    "sendmsg(MSG_SYSMSG,2,0) gpr_idx() gpr_idx(SRC0,DST) gpr_idx(DST,DST) gpr_idx(SRC3)";

constexpr std::string_view any_modifiers =
    "glc slc scc dlc sc0 sc1 nt noglc nosc0 nont lds gds tfe offen idxen addr64 unorm da a16 d16 "
    "lwe r128 clamp noclamp high mul:2 div:2 offset:8 offset0:1 offset1:1 dmask:3 format:1 "
    "op_sel:[0,0] op_sel:[1,0] op_sel:[0,0,1] op_sel:[0,0,0,1] op_sel_hi:[0,1] neg_lo:[1,0] "
    "neg_hi:[0,1] neg_lo:[0,0,1] neg:[1,0,0] cbsz:2 abid:1 blgp:4 bitop3:7 row_shl:1 row_mirror "
    "row_newbcast:3 row_share:1 quad_perm:[0,1,2,3] row_mask:3 bank_mask:3 bound_ctrl:0 fi:1 "
    "dst_sel:WORD_1 dst_unused:UNUSED_PAD src0_sel:BYTE_1 src1_sel:WORD_0 byte_sel:1";

constexpr std::string_view values =
    "-4097 -4096 -1 0 1 2 3 4 5 7 8 15 16 31 127 128 255 256 4095 4096 65535 65536 1048576 1.0 "
    "later WORD_1 BYTE_4 UNUSED_SEXT [1] [0,2] [1,1,1] [1,1,1,1] [0,0,0,0,0] [0,1,2,4] "
    "swizzle(SWAP,3) swizzle(BROADCAST,4,4) swizzle(BITMASK_PERM,\"01p\") swizzle(REVERSE,1) "
    "[BUF_NUM_FORMAT_UINT,BUF_DATA_FORMAT_8] [BUF_DATA_FORMAT_8,BUF_DATA_FORMAT_16]";

/// Keeps all but one of the file, the start and the count, if the operand is plain registers.
std::string nearby_registers(std::string_view old, Dice& dice) {
  std::string file = "v";
  std::int64_t first = 0;
  std::int64_t count = 1;
  if (old.size() > 1 && contains(std::string_view("vsa"), old[0])) {
    file = old.substr(0, 1);
    old.remove_prefix(1);
    remove_prefix(old, "[");
    remove_suffix(old, "]");
    const auto last = parse_number<int>(cut(old, ":"));
    first = parse_number<int>(old).value_or(0);
    count = last.value_or(first) - first + 1;
  }
  switch (dice.between(0, 3)) {
    case 0:
      return registers_text(file, first, dice.pick(std::array{1, 2, 3, 4, 5, 6, 8, 16, 32}));
    case 1:
      return registers_text(file, dice.pick(std::array{1, 2, 4, 6}), count);
    default:
      return registers_text(dice.word("v s a"), first % 64, count);
  }
}

std::string changed_operand(const std::string& old, Dice& dice) {
  if (old.find('(') != std::string::npos && dice.one_in(2)) {
    return dice.word(fields);
  }
  switch (dice.between(0, 7)) {
    case 0:
      return dice.word(named_registers);
    case 1:
    case 2:
      return dice.word(constants);
    case 3:
      return dice.word("neg( abs( sext(") + old + ")";
    default:
      return nearby_registers(old, dice);
  }
}

void change_modifiers(std::vector<std::string>& modifiers, Dice& dice) {
  if (modifiers.empty() || dice.one_in(2)) {
    const auto place = modifiers.begin() + dice.between(0, std::ssize(modifiers));
    modifiers.insert(place, dice.word(any_modifiers));
    return;
  }
  const auto chosen = modifiers.begin() + dice.between(0, std::ssize(modifiers) - 1);
  switch (dice.between(0, 5)) {
    case 0:
      modifiers.erase(chosen);
      break;
    case 1:
      std::swap(*chosen, modifiers.back());
      break;
    case 2:
      modifiers.push_back(*chosen);
      break;
    default:
      *chosen = chosen->substr(0, chosen->find(':')) + ":" + dice.word(values);
  }
}

}  // namespace

Line near_miss_of(Line line, Dice& dice) {
  if (dice.one_in(2)) {
    line.suffix.clear();
  }
  const auto change = dice.between(0, 19);
  if (change == 0) {
    line.suffix = dice.word("_e32 _e64 _dpp _sdwa");
  } else if (change == 1) {
    line.operands.push_back(dice.word("v1 s1 0 vcc off"));
  } else if (change < 8 || line.operands.empty()) {
    change_modifiers(line.modifiers, dice);
  } else {
    const auto chosen = line.operands.begin() + dice.between(0, std::ssize(line.operands) - 1);
    if (change == 8) {
      line.operands.erase(chosen);
    } else {
      *chosen = changed_operand(*chosen, dice);
    }
  }
  return line;
}

}  // namespace warpsmith::test::amdgcn_sweep
