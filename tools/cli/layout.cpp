#include <algorithm>
#include <bit>
#include <functional>

#include <fmt/core.h>

#include "common.hpp"
#include "layout_picture.hpp"
#include "warpsmith/support/files.hpp"
#include "warpsmith/support/text.hpp"
#include "warpsmith/tile/tensor_memory.hpp"

namespace warpsmith::cli {
namespace {

using tile::Fragment;
using tile::Layout;

struct Named {
  std::string name;
  std::function<Picture(const std::string&)> draw;
};

class Gallery {
 public:
  explicit Gallery(Type shared_dtype) {
    for (const Type dtype : {f32, f16, e4m3}) {
      const std::string stem = fmt::format("mma.m16n8k{}.", 32 / size_of(dtype));
      add(stem + "a", tile::mma_a(dtype), dtype);
      add(stem + "b", tile::mma_b(dtype), dtype);
      add(stem + "d", tile::mma_accumulator(), f32);
    }
    for (int n = 8; n <= 256; n += 8) {
      add(fmt::format("wgmma.m64n{}k16.a", n), tile::wgmma_a(f16), f16);
      add(fmt::format("wgmma.m64n{}k16.d", n), tile::wgmma_accumulator(n), f32);
    }
    for (const auto& [lines, k] : {std::pair(16, 16), {16, 32}, {32, 8}, {32, 16}}) {
      const std::string stem = fmt::format("mfma.{0}x{0}x{1}.", lines, k);
      add(stem + "a", tile::mfma_operand(lines, k), f16);
      add(stem + "b", tile::mfma_operand(lines, k), f16);
      add(stem + "d", tile::mfma_accumulator(lines), f32);
    }
    add_tensor_memory_accesses();
    add_tensor_memory_operands();
    add_shared(shared_dtype);
  }

  std::vector<Named> entries;

 private:
  template <class T>
  void add(std::string name, const T& layout, Type dtype) {
    entries.push_back({std::move(name),
                       [=](const std::string& title) { return picture_of(title, layout, dtype); }});
  }

  void add_tensor_memory_accesses() {
    using enum tile::TmemAccess;
    constexpr int most_registers = 128;
    for (const auto& [shape, access] : {std::pair("32x32b", shape_32x32b),
                                        {"16x64b", shape_16x64b},
                                        {"16x128b", shape_16x128b},
                                        {"16x256b", shape_16x256b}}) {
      const Fragment once = tile::tmem_fragment(access);
      for (int repeats = 1; repeats * once.values() <= most_registers; repeats *= 2) {
        add(fmt::format("tcgen05.ld.{}.x{}", shape, repeats), once.repeated({1, repeats}), f32);
      }
    }
  }

  void add_tensor_memory_operands() {
    for (const auto& [blocks, m] : {std::pair(1, 64), {1, 128}, {2, 128}, {2, 256}}) {
      for (int n = 8 * blocks; n <= 256; n += 8 * blocks) {
        entries.push_back({fmt::format("tcgen05.{}m{}n{}.d", blocks == 2 ? "pair." : "", m, n),
                           std::bind_front(picture_of_sums, tile::Shape{m, n}, blocks)});
      }
    }
    entries.push_back({"tcgen05.scales", picture_of_scales});
  }

  void add_shared(Type dtype) {
    const tile::Shape shape = {16, 128 / size_of(dtype)};
    add("shared.row_major", Layout::row_major({shape.rows, shape.columns}), dtype);
    add("shared.padded", Layout({shape.rows, shape.columns}, {144 / size_of(dtype), 1}), dtype);
    for (const int span : {0, 32, 64, 128}) {
      add(span == 0 ? "shared.no_swizzle" : fmt::format("shared.swizzle{}", span),
          tile::SharedLayout(dtype, shape, static_cast<Swizzle>(span)).layout(), dtype);
    }
    const int atom_bit = std::countr_zero(32U / size_of(dtype));
    add("shared.swizzle128_atom32",
        Layout::row_major({shape.rows, shape.columns}).swizzled({2, atom_bit, 2}), dtype);
  }
};

Type shared_dtype_of(const LayoutOptions& options) {
  if (options.dtype.empty()) {
    return f16;
  }
  const std::optional<Type> dtype = element_type_named(options.dtype);
  if (!dtype || size_of(*dtype) == 0 || !options.name.starts_with("shared")) {
    fail_usage("--dtype is a type such as f32 or e4m3, and goes with a layout of shared memory");
  }
  return *dtype;
}

}  // namespace

int layout(const LayoutOptions& options) {
  const Gallery gallery(shared_dtype_of(options));
  std::vector<std::string> names(gallery.entries.size());
  std::ranges::transform(gallery.entries, names.begin(), &Named::name);
  if (options.name.empty() && options.svg_path.empty()) {
    fmt::print("{}\n", join(names, "\n"));
    return exit_good;
  }
  const auto found = std::ranges::find(gallery.entries, options.name, &Named::name);
  if (found == gallery.entries.end()) {
    fail_usage(fmt::format("there is no layout '{}', and 'warpsmith layout --list' names them{}",
                           options.name, suggestion(options.name, names)));
  }
  const Picture picture = found->draw(found->name);
  if (options.svg_path.empty()) {
    fmt::print("{}", to_text(picture));
  } else {
    write_file(options.svg_path, to_svg(picture));
  }
  return exit_good;
}

}  // namespace warpsmith::cli
