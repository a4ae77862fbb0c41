// atom and red.
#include <cstring>

#include "interp/ptx/memory/memory_operands.hpp"

namespace warpsmith::interp {
namespace {

struct Atomic {
  Ordering ordering;
  AtomicOperation operation;
  std::optional<Registers> results;
  AddressOperand address;
  std::optional<Registers> expected;  // For `cas`, which is otherwise an exchange.
  Registers operands;

  void operator()(Execution& execution) const {
    PollDigest digest;
    bool has_changed = false;
    std::vector<Access> flawed;
    for_each_lane(execution.lanes,
                  [&](unsigned lane) { has_changed |= run_lane(execution, lane, digest, flawed); });
    ValueFlow& flow = values_of(execution);
    for (const Access& piece : flawed) {
      flow.add_to_results(execution, flow.from_memory(execution, flawed, piece.site.lanes));
    }
    if (has_changed) {
      ++execution.cluster.progress;
      ++execution.cluster.changes;
    } else if (results) {
      digest.finish(execution);
    }
  }

  // Returns whether memory changed.
  bool run_lane(Execution& execution, unsigned lane, PollDigest& digest,
                std::vector<Access>& flawed) const {
    Access access = address.access(execution, lane, operands.bytes(), Use::update);
    access.strength = ordering.strength;
    access.path = instruction_of(execution).has_reader ? Path::ticket : Path::plain;
    // What an exchange stores does not depend on the old value, which matters only if it is used.
    if (operation.kind == AtomicOperation::Kind::exch && !expected) {
      access.flawed = &flawed;
    }
    Cluster::resolve(access);
    if (results) {
      acquire_at(execution.cluster, access);
    }
    std::byte* memory = execution.cluster.access(access);
    LaneBytes old;
    std::memcpy(old.data(), memory, access.size);
    digest.add(access, memory);
    if (!expected || holds_expected(execution, lane, memory)) {
      LaneBytes bytes;
      operands.read(execution, lane, bytes.data());
      // The atomic adder for global memory flushes subnormals. The compare-and-swap loop that is
      // used for shared memory does not.
      AtomicOperation{operation.kind, operation.type, access.space == Space::global}.apply(
          memory, bytes.data(), access.size);
      release_at(execution.cluster, access, ordering.releases);
    }
    if (results) {
      results->write(execution, lane, old.data());
    }
    return std::memcmp(old.data(), memory, access.size) != 0;
  }

  bool holds_expected(const Execution& execution, unsigned lane, const std::byte* memory) const {
    LaneBytes bytes = {};
    if (expected) {
      expected->read(execution, lane, bytes.data());
    }
    return std::memcmp(bytes.data(), memory, operands.bytes()) == 0;
  }
};

Action decode_atomic(Decoder& in) {
  const bool compares = in.take("cas");
  const std::optional<AtomicOperation::Kind> kind =
      compares ? AtomicOperation::Kind::exch : take_atomic_kind(in);
  if (!kind) {
    in.unsupported();
  }
  const Type type = in.take_type([](Type t) { return size_of(t) >= 2; });
  if (in.take("async")) {
    return remote_store(in, type, kind);
  }
  const Ordering ordering = take_ordering(in, Strength::device);
  const std::size_t count = take_vector_width(in, type);
  std::optional<Registers> results;
  if (in.opcode() == "atom") {
    results.emplace(type, in.next_vector_size() == 0 && count > 1
                              ? std::vector(count, in.destination(type))
                              : in.destinations(type, count));
  }
  const AddressOperand address = in.address(in.take_space());
  std::optional<Registers> expected;
  if (compares) {
    in.facts().compared = expected.emplace(type, in.sources(type, count)).slots;
  }
  Registers operands(type, in.sources(type, count));
  take_cache_hints(in);
  return Atomic{ordering, {*kind, type},       std::move(results),
                address,  std::move(expected), std::move(operands)};
}

}  // namespace

void add_atomics(DecoderTable& table) {
  table["atom"] = decode_atomic;
  table["red"] = decode_atomic;
}

}  // namespace warpsmith::interp
