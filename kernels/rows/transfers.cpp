#include "rows/transfers.hpp"

#include <algorithm>

#include "rows/variant.hpp"

namespace warpsmith::kernels::rows {
namespace {

using ptx::Mod;

constexpr int vector_words = widest_access / 4;

// Runs `move(vector modifier, registers, address)` on each group of up to `most` registers.
template <class Move>
void for_each_group(Regs registers, int most, Address<Reg> address, Move move) {
  const int count = std::min(registers.size(), most);
  const Mod several = count == 2 ? Mod::v2 : Mod::v4;
  for (int first = 0; first < registers.size(); first += count) {
    move(count == 1 ? Mod::none : several, registers.slice(first, count),
         mem(address.base, address.offset + first * size_of(registers.type())));
  }
}

void load_groups(ptx::Builder& k, const Packed& to, int most, const Transfer& from,
                 std::optional<double> padding) {
  if (padding) {
    fill(k, to, *padding);
  }
  for_each_group(to.words, most, from.address, [&](Mod vector, Regs words, Address<Reg> address) {
    k.when(from.is_wanted) << ptx::ld.global[from.cache][vector][words.type()](words, address);
  });
}

void store_groups(ptx::Builder& k, const Transfer& to, Regs from, int most) {
  for_each_group(from, most, to.address, [&](Mod vector, Regs words, Address<Reg> address) {
    k.when(to.is_wanted) << ptx::st.global[to.cache][vector][words.type()](address, words);
  });
}

// Fills `to` from the start of `from`, or from `distance` words further on.
void skip_words_if(ptx::Builder& k, const Expr& condition, int distance, Regs to, Regs from) {
  const Reg skips = k.let(condition);
  for (int i = 0; i < to.size(); ++i) {
    k << ptx::selp.b32(to[i], from[i + distance], from[i], skips);
  }
}

}  // namespace

void load_aligned(ptx::Builder& k, const Packed& to, const Transfer& from,
                  std::optional<double> padding) {
  load_groups(k, to, vector_words, from, padding);
}

void store_aligned(ptx::Builder& k, const Transfer& to, const Packed& from) {
  store_groups(k, to, from.words, vector_words);
}

// Registers cannot be indexed, so each bit of the skew is one step of a barrel shifter.
void load_shifted(ptx::Builder& k, const Packed& to, const Transfer& from,
                  std::optional<double> padding) {
  const Reg skew = k.let(cast(u32, from.address.base) % widest_access, "skew");
  const Reg start = k.let(from.address.base - cast(u64, skew));
  const Packed both = {k.regs(b32, 2 * vector_words), to.dtype};
  load_aligned(k, both, {mem(start, from.address.offset), from.is_wanted, from.cache}, padding);

  const Regs words = holds_pairs(to) ? k.regs(b32, vector_words + 1) : to.words;
  const Regs nearer = k.regs(b32, words.size() + 1);
  skip_words_if(k, (skew & 8) != 0, 2, nearer, both.words);
  skip_words_if(k, (skew & 4) != 0, 1, words, nearer);
  if (holds_pairs(to)) {
    const Reg bits = k.let(skew * 8);
    for (int i = 0; i < vector_words; ++i) {
      k << ptx::shf.r.wrap.b32(to.words[i], words[i], words[i + 1], bits);
    }
  }
}

void load_by_element(ptx::Builder& k, const Packed& to, const Transfer& from,
                     std::optional<double> padding) {
  if (!holds_pairs(to)) {
    load_groups(k, to, 1, from, padding);
    return;
  }
  const Packed halves = {k.regs(b16, 2 * to.words.size()), to.dtype};
  load_groups(k, halves, 1, from, padding);
  for (int i = 0; i < to.words.size(); ++i) {
    k << ptx::mov.b32(to.words[i], halves.words.slice(2 * i, 2));
  }
}

void store_by_element(ptx::Builder& k, const Transfer& to, const Packed& from) {
  if (!holds_pairs(from)) {
    store_groups(k, to, from.words, 1);
    return;
  }
  const Regs halves = k.regs(b16, 2 * from.words.size());
  for (int i = 0; i < from.words.size(); ++i) {
    k << ptx::mov.b32(halves.slice(2 * i, 2), from.words[i]);
  }
  store_groups(k, to, halves, 1);
}

}  // namespace warpsmith::kernels::rows
