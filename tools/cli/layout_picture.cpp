#include "layout_picture.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#include <fmt/core.h>

#include "bench/output/svg.hpp"

namespace warpsmith::cli {
namespace {

using tile::Fragment;
using tile::Layout;

constexpr int unit_bytes = 16;
constexpr int bank_groups = 8;
constexpr int warp_lanes = 32;  // The lanes of tensor memory that one warp can reach.

constexpr std::array colours = {"#a6cee3", "#b2df8a", "#fdd0a2", "#cab2d6",
                                "#fff3a0", "#9fe0d5", "#f4c2d7", "#d9d9d9"};
constexpr int square_width = 46;
constexpr int square_height = 30;
constexpr int margin = 40;
constexpr int line_height = 18;

std::string verdict(int passes) {
  return passes == 1 ? "no conflict" : fmt::format("{}-way conflict", passes);
}

// A thread moves as many neighbouring elements at once as it holds.
std::string conflicts_of(const Fragment& fragment, const Layout& layout, Type dtype) {
  const tile::Digit first = fragment.values() == 1 ? tile::Digit() : fragment.value_digits().at(0);
  const int run = first.across == 1 ? std::gcd(first.size, unit_bytes / size_of(dtype)) : 1;
  return verdict(tile::bank_conflicts(fragment, run, layout, dtype));
}

// A block's 64 rows fill half of its lanes. In a pair, the right half of the sums takes the others.
tile::Cell cell_of_sum(tile::Shape own, int blocks, int row, int column) {
  if (own.rows == 128) {
    return {row, column};
  }
  if (blocks == 1) {
    return {row / 16 * warp_lanes + row % 16, column};
  }
  const int half = own.columns / 2;
  return {row + column / half * 64, column % half};
}

void draw_square(bench::Svg& svg, const Picture::Square& square, int x, int y) {
  const int middle = x + square_width / 2;
  svg.rectangle(x, y, square_width, square_height,
                fmt::format("fill='{}' stroke='#fff'", colours.at(square.colour % colours.size())));
  if (square.is_in_conflict) {
    svg.rectangle(x + 2, y + 2, square_width - 4, square_height - 4,
                  "fill='none' stroke='#c00' stroke-width='2'");
  }
  svg.text(middle, y + 14, square.label, "text-anchor='middle' font-size='11'");
  svg.text(middle, y + 25, square.detail, "text-anchor='middle' font-size='9' fill='#444'");
}

}  // namespace

Picture picture_of(const std::string& name, const Fragment& fragment, Type dtype) {
  const auto [rows, columns] = fragment.shape();
  Picture picture = {
      fmt::format("{}: {} of {}, in {} threads", name, to_string(fragment.shape()),
                  to_string(dtype), fragment.threads()),
      {"T is the thread, and v the number of its value. Copied to or from shared memory:"}};
  const int in_128_bytes = 128 / size_of(dtype);
  const int width = ceil_div(columns, in_128_bytes) * in_128_bytes;
  const Layout swizzled = tile::SharedLayout(dtype, {rows, width}, Swizzle::bytes128).layout();
  for (const auto& [kind, layout] :
       {std::pair("rows of a multiple of 128 bytes", Layout::row_major({rows, width})),
        std::pair("those, padded by 16 bytes",
                  Layout({rows, width}, {width + unit_bytes / size_of(dtype), 1})),
        std::pair("the 128-byte swizzle", swizzled)}) {
    picture.notes.push_back(fmt::format("- {}: {}", kind, conflicts_of(fragment, layout, dtype)));
  }
  picture.rows.assign(rows, std::vector<Picture::Square>(columns));
  const int neighbours = fragment.thread_digits().at(0).size;
  for (int thread = 0; thread < fragment.threads(); ++thread) {
    for (int value = 0; value < fragment.values(); ++value) {
      const tile::Cell cell = fragment.cell(thread, value);
      picture.rows[cell.row][cell.column] = {fmt::format("T{}", thread), fmt::format("v{}", value),
                                             thread / neighbours};
    }
  }
  return picture;
}

Picture picture_of(const std::string& name, const Layout& layout, Type dtype) {
  const int step = unit_bytes / size_of(dtype);
  const Fragment column = Fragment::dealt({8, step}, 8, step).repeated({layout.size(0) / 8, 8});
  const Fragment row = Fragment::dealt({layout.size(0), layout.size(1)}, 8, step);
  Picture picture = {
      fmt::format("{}: {} of {}", name, to_string(layout), to_string(dtype)),
      {"A square is 16 bytes, with its banks and its byte offset. Those that share their banks",
       "with another of the same column of eight are in conflict, and marked.",
       "- 8 rows of 16 bytes, as ldmatrix reads them: " +
           verdict(tile::bank_conflicts(column, step, layout, dtype)),
       "- one row of 128 bytes: " + verdict(tile::bank_conflicts(row, step, layout, dtype))},
      step};
  const auto group_of = [&](int r, int c) {
    return layout.at({r, c}) / step % bank_groups;
  };
  picture.rows.resize(layout.size(0));
  for (int r = 0; r < layout.size(0); ++r) {
    for (int c = 0; c < layout.size(1); c += step) {
      const int group = group_of(r, c);
      int sharers = 0;
      for (int other = r / 8 * 8; other < r / 8 * 8 + 8; ++other) {
        sharers += group_of(other, c) == group ? 1 : 0;
      }
      picture.rows[r].push_back({fmt::format("{}-{}", 4 * group, 4 * group + 3),
                                 fmt::format("@{}", layout.at({r, c}) * size_of(dtype)), group,
                                 sharers > 1});
    }
  }
  return picture;
}

Picture picture_of_sums(tile::Shape shape, int blocks, const std::string& name) {
  const tile::Shape own = {shape.rows / blocks, shape.columns};
  Picture picture = {
      fmt::format("{}: {} sums in tensor memory", name, to_string(shape)),
      {"L is the lane, and c the column. Warp w of a warpgroup reaches lanes 32w to 32w + 31."}};
  if (blocks == 2) {
    picture.notes.push_back(
        fmt::format("The even block has the first {} rows, and the odd one the rest.", own.rows));
  }
  picture.rows.resize(shape.rows);
  for (int r = 0; r < shape.rows; ++r) {
    for (int c = 0; c < shape.columns; ++c) {
      const auto [lane, column] = cell_of_sum(own, blocks, r % own.rows, c);
      picture.rows[r].push_back({fmt::format("L{}", lane), fmt::format("c{}", column),
                                 r / own.rows * 4 + lane / warp_lanes});
    }
  }
  return picture;
}

Picture picture_of_scales(const std::string& name) {
  Picture picture = {
      name + ": four scales along K for each of 128 rows, in tensor memory",
      {"L is the lane, c the column, and b the byte in it. Each 32 lanes hold a copy of all."}};
  picture.rows.resize(128);
  for (int r = 0; r < std::ssize(picture.rows); ++r) {
    for (int byte = 0; byte < 4; ++byte) {
      picture.rows[r].push_back({fmt::format("L{}", r % warp_lanes),
                                 fmt::format("c{}b{}", r / warp_lanes, byte), r / warp_lanes});
    }
  }
  return picture;
}

std::string to_text(const Picture& picture) {
  std::string text = picture.title + "\n";
  for (const std::string& note : picture.notes) {
    text += note + "\n";
  }
  for (const std::vector<Picture::Square>& row : picture.rows) {
    text += "\n";
    for (const Picture::Square& square : row) {
      text +=
          fmt::format("{:>{}}", (square.is_in_conflict ? "*" : "") + square.label + square.detail,
                      picture.column_step == 1 ? 9 : 12);
    }
  }
  return text + "\n";
}

std::string to_svg(const Picture& picture) {
  const int columns = static_cast<int>(picture.rows[0].size());
  const int top = line_height * static_cast<int>(picture.notes.size() + 4);
  const int width = std::max(2 * margin + columns * square_width, 680);
  const int height = top + static_cast<int>(picture.rows.size()) * square_height + margin / 2;
  bench::Svg svg(width, height, 12);
  svg.text(margin, 24, picture.title, "font-size='14' font-weight='bold'");
  for (int i = 0; i < std::ssize(picture.notes); ++i) {
    svg.text(margin, 46 + i * line_height, picture.notes[i]);
  }
  for (int c = 0; c < columns; ++c) {
    const int middle = margin + c * square_width + square_width / 2;
    svg.text(middle, top - 6, std::to_string(c * picture.column_step),
             "text-anchor='middle' fill='#666'");
  }
  for (int r = 0; r < std::ssize(picture.rows); ++r) {
    const int y = top + r * square_height;
    svg.text(margin - 6, y + 19, std::to_string(r), "text-anchor='end' fill='#666'");
    for (int c = 0; c < columns; ++c) {
      draw_square(svg, picture.rows[r][c], margin + c * square_width, y);
    }
  }
  return svg.document();
}

}  // namespace warpsmith::cli
