// The algebra against its definitions, and the fragments against what an H100 wrote.
#include <cmath>
#include <random>
#include <set>

#include "tile/running.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::test {
namespace {

using tile::Cell;
using tile::Fragment;
using tile::Layout;
using tile::Modes;
using tile::SharedLayout;

constexpr int trials = 400;

// Of rank 2. It has no offset twice, and gaps only if asked.
Layout random_layout(std::mt19937& engine, bool has_gaps) {
  Modes modes(2 + engine() % 3);
  int stride = 1;
  for (tile::Mode& mode : modes) {
    stride *= has_gaps ? static_cast<int>(1 + engine() % 2) : 1;
    mode = {std::array{1, 2, 2, 3, 4, 4}.at(engine() % 6), stride};
    stride *= mode.size;
  }
  std::ranges::shuffle(modes, engine);
  const auto middle = modes.begin() + std::ssize(modes) / 2;
  return Layout::of({{modes.begin(), middle}, {middle, modes.end()}});
}

bool are_equal(int size, const std::function<int(int)>& f, const std::function<int(int)>& g) {
  for (int i = 0; i < size; ++i) {
    if (f(i) != g(i)) {
      return false;
    }
  }
  return true;
}

// Counts how often the result exists.
void for_random_layouts(int least, const std::function<void(const Layout&, std::mt19937&)>& check) {
  int results = 0;
  for (int seed = 0; seed < trials; ++seed) {
    std::mt19937 engine(seed);
    const Layout layout = random_layout(engine, true);
    INFO("seed " << seed << ": " << to_string(layout));
    try {
      check(layout, engine);
      ++results;
    } catch (const Error& error) {
      CHECK(error.diagnostic().kind == "layout");
    }
  }
  CHECK(results >= least);
}

TEST_CASE("a composition is the one function after the other") {
  for_random_layouts(60, [](const Layout& plain, std::mt19937& engine) {
    const Layout outer = plain.swizzled({static_cast<int>(engine() % 3), 1, 2});
    const Layout inner = random_layout(engine, false);
    const Layout both = compose(outer, inner);
    CHECK((both.size(0) == inner.size(0) && both.size(1) == inner.size(1)));
    CHECK(are_equal(inner.size(), both, [&](int i) { return outer(inner(i)); }));
  });
}

TEST_CASE("coalescing and inverting keep the function") {
  for_random_layouts(trials, [](const Layout& layout, std::mt19937& engine) {
    CHECK(are_equal(layout.size(), coalesce(layout), layout));
    const Layout dense = random_layout(engine, false);
    const Layout back = inverse(dense);
    CHECK(are_equal(dense.size(), [&](int i) { return back(dense(i)); }, std::identity()));
  });
}

TEST_CASE("a layout and its complement cover each offset once") {
  for_random_layouts(trials, [](const Layout& layout, std::mt19937& /*engine*/) {
    int size = 1;
    const Layout flat = coalesce(layout);
    for (const tile::Mode& mode : flat.modes(0)) {
      size = std::max(size, 3 * mode.size * mode.stride);
    }
    const Layout starts = complement(layout, size);
    std::set<int> offsets;
    for (int i = 0; i < size; ++i) {
      offsets.insert(starts(i / layout.size()) + layout(i % layout.size()));
    }
    CHECK((std::ssize(offsets) == size && *offsets.rbegin() == size - 1));
  });
}

TEST_CASE("tiles hold the elements of what they divide") {
  for_random_layouts(80, [](const Layout& layout, std::mt19937& engine) {
    const int rows = 1 << engine() % 3;
    const int columns = static_cast<int>(1 + engine() % 3);
    const Layout tiles = divide(layout, {rows, columns});
    CHECK(are_equal(layout.size(), layout, [&](int i) {
      const auto [column, row] = std::div(i, layout.size(0));
      return tiles.at({row % rows, column % columns, row / rows, column / columns});
    }));
  });
}

TEST_CASE("a swizzle permutes and a kernel computes the same offsets") {
  for_random_layouts(trials, [](const Layout& plain, std::mt19937& engine) {
    const Layout layout = plain.swizzled({2, static_cast<int>(engine() % 3), 2});
    std::set<int> offsets;
    CHECK(are_equal(layout.size(), layout, [&](int i) {
      offsets.insert(layout(i));
      return *known(layout.offset({cast(u32, i % layout.size(0)), cast(u32, i / layout.size(0))}));
    }));
    CHECK((std::ssize(offsets) == layout.size() && *offsets.rbegin() < layout.cosize()));
  });
}

TEST_CASE("what is no layout names the condition") {
  const Layout matrix = Layout::row_major({4, 6});
  CHECK(to_string(divide(matrix, {2, 3})) == "(2,3,2,2):(6,1,12,3)");
  CHECK(has(error_of([&] { divide(matrix, {3, 3}); }).message, "tiles of 3 do not divide"));
  CHECK(has(error_of([&] { compose(matrix, Layout({5}, {3})); }).message, "evenly"));
  CHECK(has(error_of([&] { compose(matrix, Layout({25}, {1})); }).message, "reaches beyond"));
  CHECK(has(error_of([&] { matrix.at({4, 0}); }).message, "outside a size of 4"));
  CHECK(has(error_of([] { inverse(Layout({4}, {2})); }).message, "each offset"));
  CHECK(has(error_of([] { Layout({0}, {1}); }).message, "at least 1"));
  CHECK(has(error_of([] { Fragment::dealt({3, 8}, 32, 4); }).message, "evenly"));
  CHECK(has(error_of([] { SharedLayout(f16, {8, 40}, Swizzle::bytes64); }).message, "panels"));
}

std::vector<double> recorded(const std::string& file, Type type) {
  const std::string bytes = read_file(source_path("tests/data/h100/" + file));
  return Device::cpu().upload(std::vector(bytes.begin(), bytes.end())).download_as(type);
}

using Matrix = std::map<Cell, double>;

// From [thread][value].
Matrix gathered(const Fragment& fragment, std::span<const double> values, int first_column = 0) {
  Matrix matrix;
  for (int i = 0; i < fragment.threads() * fragment.values(); ++i) {
    const Cell cell = fragment.cell(i / fragment.values(), i % fragment.values());
    matrix[{cell.row, first_column + cell.column}] = values[i];
  }
  return matrix;
}

void check_product(const Matrix& d, const Matrix& a, const Matrix& b, Matrix c) {
  const int depth = a.rbegin()->first.column + 1;
  for (const auto& [cell, got] : d) {
    double magnitude = std::abs(c[cell]);
    for (int i = 0; i < depth; ++i) {
      const double term = a.at({cell.row, i}) * b.at({cell.column, i});
      c[cell] += term;
      magnitude += std::abs(term);
    }
    REQUIRE(std::abs(got - c[cell]) <= 1e-5 * magnitude);
  }
}

TEST_CASE("the fragments of mma.sync are an H100's") {
  const std::map<std::string, Type> cases = {
      {"m16n8k16_bf16_f32", bf16}, {"m16n8k32_s8_s32", s8}, {"m16n8k8_tf32_f32", f32}};
  for (const auto& [name, type] : cases) {
    INFO(name);
    const std::string folder = "matrix_mma_" + name + "/";
    const Type sums = type == s8 ? s32 : f32;
    check_product(gathered(tile::mma_accumulator(), recorded(folder + "out.bin", sums)),
                  gathered(tile::mma_a(type), recorded(folder + "a.bin", type)),
                  gathered(tile::mma_b(type), recorded(folder + "b.bin", type)),
                  gathered(tile::mma_accumulator(), recorded(folder + "c.bin", sums)));
  }
}

TEST_CASE("the fragments and the swizzle of wgmma are an H100's") {
  const std::string folder = "wgmma_bf16_n64_areg_bk128/";
  const std::vector<double> steps = recorded(folder + "frag.bin", bf16);
  Matrix a;
  for (int step = 0; step < 4; ++step) {
    a.merge(gathered(tile::wgmma_a(bf16), std::span(steps).subspan(step * 1024UL), 16 * step));
  }
  const std::vector<double> image = recorded(folder + "image.bin", bf16);
  const Layout layout = SharedLayout(bf16, {64, 64}, Swizzle::bytes128).layout();
  Matrix b;
  for (int i = 0; i < layout.size(); ++i) {
    b[{i % 64, i / 64}] = image.at(layout(i));
  }
  check_product(gathered(tile::wgmma_accumulator(64), recorded(folder + "out.bin", f32)), a, b, {});
}

TEST_CASE("a shared layout is what an H100's TMA writes") {
  struct Load {
    std::string name;
    SharedLayout layout;
    int width;
    Cell corner;
  };
  for (const Load& load : {Load{"sw128", {bf16, {24, 64}, Swizzle::bytes128}, 128, {16, 64}},
                           Load{"sw64", {f16, {24, 32}, Swizzle::bytes64}, 96, {8, 32}},
                           Load{"sw32", {bf16, {32, 16}, Swizzle::bytes32}, 64, {4, 16}}}) {
    const std::vector<double> source = recorded("tma_load_2d_" + load.name + "/src.bin", u16);
    const std::vector<double> image = recorded("tma_load_2d_" + load.name + "/out.bin", u16);
    const Layout layout = load.layout.layout();
    CHECK(load.layout.box() == load.layout.shape());
    for (int i = 0; i < layout.size(); ++i) {
      const auto [column, row] = std::div(i, layout.size(0));
      REQUIRE(image.at(layout(i)) ==
              source.at((load.corner.row + row) * load.width + load.corner.column + column));
    }
  }
}

TEST_CASE("the fragments of MFMA follow AMD's formulas") {
  for (int lane = 0; lane < 64; ++lane) {
    for (int e = 0; e < 4; ++e) {
      CHECK(tile::mfma_operand(16, 16).cell(lane, e) == Cell{lane % 16, 4 * (lane / 16) + e});
      CHECK(tile::mfma_operand(32, 8).cell(lane, e) == Cell{lane % 32, 4 * (lane / 32) + e});
      CHECK(tile::mfma_accumulator(16).cell(lane, e) == Cell{4 * (lane / 16) + e, lane % 16});
    }
    for (int r = 0; r < 16; ++r) {
      CHECK(tile::mfma_accumulator(32).cell(lane, r) ==
            Cell{8 * (r / 4) + 4 * (lane / 32) + r % 4, lane % 32});
    }
    CHECK(tile::mfma_operand(16, 32).cell(lane, 7) == Cell{lane % 16, 8 * (lane / 16) + 7});
  }
}

TEST_CASE("padding and a swizzle each remove bank conflicts") {
  const Fragment down_a_column = Fragment({}, {{8, 0, 1}}).spread({8, 1});
  const auto passes = [&](const Layout& layout) {
    return tile::bank_conflicts(down_a_column, 8, layout, bf16);
  };
  CHECK(passes(Layout::row_major({8, 64})) == 8);
  CHECK(passes(Layout::row_major({8, 32})) == 4);
  CHECK(passes(Layout({8, 64}, {72, 1})) == 1);
  CHECK(passes(SharedLayout(bf16, {8, 64}, Swizzle::bytes128).layout()) == 1);
}

}  // namespace
}  // namespace warpsmith::test
