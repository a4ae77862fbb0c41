// The families of `copy`, and how an operation finds its lowerer.
#include "tile/running.hpp"

namespace warpsmith::test {
namespace {

using tile::Builder;
using tile::Fragment;
using tile::Layout;
using tile::Scope;
using tile::SharedLayout;
using tile::Tile;
using tile::View;

constexpr tile::Shape part = {32, 64};

View matrix(Builder& k, const char* name, Direction direction, Type dtype, int alignment) {
  return k.tensor({name, direction, dtype, {symbol("m"), symbol("n")}, {}, alignment});
}

void check_through_shared(const Machine& machine, Type dtype, int alignment, const Layout& layout,
                          const std::string& family) {
  INFO(to_string(dtype) << " " << alignment << " " << to_string(layout) << " " << family);
  const Array source = Array::random(dtype, {45, alignment == 0 ? 71 : 80}, 1);
  const auto body = [&](Builder& k) {
    const View from = matrix(k, "from", Direction::input, dtype, alignment);
    const View to = matrix(k, "to", Direction::output, dtype, alignment);
    k.grid(2, 2);
    const Tile stage = k.shared(dtype, layout, 2).stage(k.block_id() % 2);
    copy(k, Scope::block, stage, from.tile(part, k.block_id(1), k.block_id(0)), {family});
    k.if_(family == "cp.async", [&] { k << ptx::cp.async.wait_all(); });
    k.barrier();
    copy(k, Scope::block, to.tile(part, k.block_id(1), k.block_id(0)), stage);
  };
  CHECK(machine.run(128, {source, Array::filled(dtype, source.shape, 7)}, body) == source.values);
}

TEST_ON_EVERY_TARGET(copies_ragged, "a ragged matrix is copied through each shared layout") {
  const Layout plain = Layout::row_major({32, 64});
  for (const Type dtype : {s8, bf16, f64}) {
    check_through_shared(machine, dtype, 16, plain, "vector");
    check_through_shared(machine, dtype, 0, plain.swizzled({2, 3, 3}), "vector");
  }
  check_through_shared(machine, f32, 16, Layout({32, 64}, {1, 33}), "vector");
  const Layout panels = SharedLayout(f16, part, Swizzle::bytes64).layout();
  check_through_shared(machine, f16, 8, panels, "vector");
  if (!machine.is_amdgcn()) {
    check_through_shared(machine, f16, 16, panels, "cp.async");
    check_through_shared(machine, f32, 0, plain, "cp.async");
  }
}

TEST_ON_EVERY_TARGET(copies_in_scopes, "each scope copies a tile of its own") {
  const Array source = Array::random(f16, {512, 8}, 2);
  for (const Scope scope : {Scope::thread, Scope::warp, Scope::warpgroup}) {
    const auto body = [&](Builder& k) {
      const View from = matrix(k, "from", Direction::input, f16, 16);
      const View to = matrix(k, "to", Direction::output, f16, 16);
      const tile::Shape own = {k.threads(scope), 8};
      const Expr group = k.thread() / own.rows;
      copy(k, scope, to.tile(own, group, 0), from.tile(own, group, 0));
    };
    CHECK(machine.run(512, {source, Array::filled(f16, source.shape, 7)}, body) == source.values);
  }
}

TEST_ON_EVERY_TARGET(copies_fill, "a transposed copy fills what lies beyond the tensor") {
  const Array source = Array::random(bf16, {3, 5}, 3);
  const auto got = machine.run(64, {source, Array::filled(bf16, {8, 4}, 0)}, [](Builder& k) {
    const Tile from = k.input("from", bf16, {3, 5}).tile({4, 8}, 0, 0);
    const Tile to = k.output("to", bf16, {8, 4}).tile({8, 4}, 0, 0);
    copy(k, Scope::block, to, from.transposed(), {.fill = -9});
  });
  for (int i = 0; i < 32; ++i) {
    CHECK(got[i] == (i / 4 < 5 && i % 4 < 3 ? source.values[i % 4 * 5 + i / 4] : -9));
  }
}

TEST_ON_EVERY_TARGET(copies_slices, "a slice is as wide as its start allows and may repeat") {
  const Array source = Array::random(f32, {1, 64}, 4);
  for (const int factor : {1, 2, 4}) {
    const auto body = [&](Builder& k) {
      const View row = k.input("from", f32, {1, 64}, 16)[0];
      const Tile to = k.output("to", f32, {2, 16}, 16).tile({2, 16}, 0, 0);
      const Expr start = k.let(3) * factor;
      copy(k, Scope::thread, to, row.slice(0, start, 12).broadcast(2).tile({2, 16}, 0, 0));
    };
    const auto got = machine.run(1, {source, Array::filled(f32, {2, 16}, 7)}, body);
    for (int i = 0; i < 32; ++i) {
      CHECK(got[i] == (i % 16 < 12 ? source.values[3 * factor + i % 16] : 0));
    }
    const auto loads = count_mnemonics(machine.build(1, body).text, {"ld.global", "global_load"});
    CHECK(loads.begin()->second == 32 / factor);
  }
}

TEST_ON_EVERY_TARGET(clips_slices, "a slice of a vector stops at the vector's end") {
  const Array source = Array::random(f32, {13}, 4);
  const auto got = machine.run(1, {source, Array::filled(f32, {13}, 7)}, [&](Builder& k) {
    const auto last_eight = [](const View& vector) {
      return vector.slice(0, 8, 8).tile({1, 8}, 0, 0);
    };
    const Tile from = last_eight(k.input("from", f32, {symbol("n")}, 16));
    const TensorSpec to = {.name = "to",
                           .direction = Direction::output,
                           .shape = {symbol("n")},
                           .alignment = 16,
                           .is_partly_written = true};
    copy(k, Scope::thread, last_eight(k.tensor(to)), from);
  });
  CHECK(std::vector(got.begin() + 8, got.end()) ==
        std::vector(source.values.begin() + 8, source.values.end()));
}

TEST_CASE("a constant stage must be one of the tile's") {
  const auto third_of_two = [](Builder& k) {
    k.shared(f32, tile::Layout::row_major({4, 4}), 2).stage(2);
  };
  CHECK(has(refusal("sm_80", third_of_two).message, "stage 2 is out of range for a tile with 2"));
}

TEST_CASE("ldmatrix loads a fragment plain or transposed") {
  const Array source = Array::random(f16, {32, 64}, 4);
  for (const bool transposes : {false, true}) {
    for (const Fragment& atom : {tile::mma_a(f16), tile::mma_b(f16), tile::mma_accumulator()}) {
      const auto body = [&](Builder& k) {
        const Tile from = matrix(k, "from", Direction::input, f16, 16).tile(part, 0, 0);
        const Tile to = matrix(k, "to", Direction::output, f16, 16).tile(part, 0, 0);
        const Tile stage = transposes ? k.shared({f16, {64, 32}, Swizzle::bytes64}).transposed()
                                      : k.shared({f16, part, Swizzle::bytes128});
        const tile::Shape times = {16 / atom.shape().rows, 64 / atom.shape().columns};
        const Tile held = k.registers(f16, atom.repeated(times).spread({2, 1}));
        copy(k, Scope::block, stage, from);
        k.barrier();
        copy(k, Scope::block, held, stage, {"ldmatrix"});
        copy(k, Scope::block, to, held);
      };
      CHECK(on_cpu("sm_80").run(64, {source, Array::filled(f16, source.shape, 7)}, body) ==
            source.values);
    }
  }
}

// 32 x 64 f32, from global to shared memory, by 256 threads.
std::string tile_twin(const std::string& target, const tile::CopyOptions& options) {
  return tile::build("twin", target, 256,
                     [&](Builder& k) {
                       const View from = k.input("from", f32, {32, 64}, 16);
                       const Tile to = k.shared(f32, Layout::row_major({32, 64}));
                       copy(k, Scope::block, to, from.tile(part, 0, 0).whole(), options);
                     })
      .text;
}

std::string ptx_twin(bool is_async) {
  ptx::ModuleBuilder module("sm_80");
  module.kernel("twin", [&](ptx::Builder& k) {
    const Reg from = k.let(k.load_param(u64, "from") + cast(u64, ptx::tid.x) * 16);
    const Reg to = k.let(k.shared(8192, 16) + ptx::tid.x * 16);
    for (const int offset : {0, 4096}) {
      const Regs values = k.regs(f32, 4);
      if (is_async) {
        k << ptx::cp.async.cg.shared.global(mem(to, offset), mem(from, offset), 16);
      } else {
        k << ptx::ld.global.v4.f32(values, mem(from, offset));
        k << ptx::st.shared.v4.f32(mem(to, offset), values);
      }
    }
  });
  return ptx::emit(module.ir());
}

std::string amdgcn_twin() {
  using namespace amdgcn;
  ModuleBuilder module("gfx942", {.inserts_waits = true});
  module.kernel("twin", [](amdgcn::Builder& k) {
    const Gprs from = k.load_pointer("from");
    const Gprs offset = k.vgprs(1);
    const Gprs values = k.vgprs(4);
    k.lds(8192, 16);
    for (const int first : {0, 4096}) {
      k << v_lshlrev_b32(offset, 4, k.thread_ids());
      k << v_add_u32(offset, first, offset);
      k << global_load_dwordx4(values, offset, from);
      k << ds_write_b128(offset, values);
    }
    k << s_endpgm();
  });
  return module.text();
}

TEST_CASE("a copy has the memory instructions of its hand-written twin") {
  const auto accesses = [](const std::string& text) {
    auto counts =
        count_mnemonics(text, {"ld.global", "st.", "cp.", "global_load", "global_store", "ds_"});
    CHECK(!counts.empty());
    return counts;
  };
  CHECK(accesses(tile_twin("sm_80", {})) == accesses(ptx_twin(false)));
  CHECK(accesses(tile_twin("sm_80", {"cp.async"})) == accesses(ptx_twin(true)));
  CHECK(accesses(tile_twin("gfx942", {})) == accesses(amdgcn_twin()));
  CHECK(accesses(tile_twin("gfx942", {.bytes = 8})) ==
        std::map<std::string, int>{{"global_load_dwordx2", 4}, {"ds_write_b64", 4}});
}

TEST_ON_EVERY_TARGET(lowerers_nest, "a user's lowerer may use operations and replace another") {
  const Array source = Array::random(f32, {32, 64}, 5);
  std::vector<std::string> calls;
  const auto body = [&](Builder& k) {
    const auto standard = k.lowerers().copy.at("vector");
    k.lowerers().copy["vector"] = [&](Builder& inner, const tile::Copy& request) {
      calls.push_back(request.family);
      standard(inner, request);
    };
    k.lowerers().copy["staged"] = [&](Builder& inner, const tile::Copy& request) {
      calls.push_back(request.family);
      const Tile stage = inner.shared(f32, Layout::row_major({32, 64}));
      copy(inner, request.scope, stage, request.from);
      inner.barrier(request.scope);
      copy(inner, request.scope, request.to, stage);
    };
    const Tile from = matrix(k, "from", Direction::input, f32, 16).tile(part, 0, 0);
    const Tile to = matrix(k, "to", Direction::output, f32, 16).tile(part, 0, 0);
    copy(k, Scope::block, to, from, {"staged"});
  };
  CHECK(machine.run(64, {source, Array::filled(f32, source.shape, 7)}, body) == source.values);
  CHECK(calls == std::vector<std::string>{"staged", "vector", "vector"});
  CHECK(!tile::Lowerers::standard().copy.contains("staged"));
}

TEST_CASE("a nested refusal names the outermost call") {
  int line = 0;
  const Diagnostic error = refusal("sm_80", [&](Builder& k) {
    k.lowerers().copy["mine"] = [](Builder& inner, const tile::Copy& request) {
      copy(inner, request.scope, request.to, request.from, {"ldmatrix"});
    };
    const Tile both = k.shared(f32, Layout::row_major({32, 64}));
    line = __LINE__ + 1;
    copy(k, Scope::block, both, both, {"mine"});
  });
  CHECK(error.kind == "lowering");
  CHECK(std::cmp_equal(error.line, line));
  CHECK(error.message.starts_with("copy by 'ldmatrix' needs"));
}

TEST_CASE("a copy that cannot be met says which condition failed") {
  const auto message = [](const char* target, Type dtype, int alignment, const Layout& layout,
                          const tile::CopyOptions& options) {
    return refusal(target,
                   [&](Builder& k) {
                     const View from = matrix(k, "from", Direction::input, f16, alignment);
                     copy(k, Scope::block, k.shared(dtype, layout), from.tile(part, 0, 0), options);
                   })
        .message;
  };
  const Layout plain = Layout::row_major({32, 64});
  CHECK(has(message("sm_80", f16, 16, plain, {"tma"}), "no family 'tma'; use 'cp.async'"));
  CHECK(has(message("gfx942", f16, 16, plain, {"cp.async"}), "needs sm_80 or later"));
  CHECK(has(message("sm_75", f16, 16, plain, {"cp.async"}), "needs sm_80 or later"));
  CHECK(has(message("sm_80", f16, 2, plain, {"cp.async"}), "at least 4 bytes"));
  CHECK(has(message("sm_80", f16, 16, plain, {"cp.async", 0, 1}), "a fill of 0"));
  CHECK(has(message("sm_80", f16, 16, plain, {"ldmatrix"}), "a source in shared memory"));
  CHECK(has(message("gfx942", f16, 8, plain, {.bytes = 16}), "access has 8 bytes"));
  CHECK(has(message("sm_80", f16, 16, Layout({32, 64}, {65, 1}), {.bytes = 16}), "has 2 bytes"));
  CHECK(has(message("sm_80", f32, 16, plain, {}), "the same type"));
  CHECK(has(message("sm_80", f16, 16, Layout::row_major({64, 32}), {}),
            "the source is 32x64 and the destination is 64x32"));

  const auto endless = [&](Builder& k) {
    k.lowerers().copy["vector"] = [](Builder& inner, const tile::Copy& request) {
      copy(inner, request.scope, request.to, request.from);
    };
    copy(k, Scope::block, k.shared(f32, plain), k.shared(f32, plain));
  };
  CHECK(has(refusal("sm_80", endless).message, "nested 64 deep"));
}

}  // namespace
}  // namespace warpsmith::test
