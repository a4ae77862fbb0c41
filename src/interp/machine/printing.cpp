#include "interp/machine/printing.hpp"

#include <algorithm>
#include <cstring>

#include <fmt/printf.h>

#include "support/affixes.hpp"
#include "support/bits.hpp"

namespace warpsmith::interp {
namespace {

// The arguments are consecutive in memory, each naturally aligned and promoted as in C.
class Printer {
 public:
  Printer(Reader reader, const PrintedArguments& arguments)
      : reader_(reader), arguments_(arguments) {}

  std::string print(std::string_view format) {
    std::string out;
    for (std::size_t start = format.find('%'); start != std::string_view::npos;
         start = format.find('%')) {
      const std::size_t end = format.find_first_not_of("-+ #0123456789.*hlzjtL", start + 1);
      if (end == std::string_view::npos) {
        break;
      }
      out.append(format.substr(0, start)).append(convert(format.substr(start, end + 1 - start)));
      format.remove_prefix(end + 1);
    }
    return out.append(format);
  }

  int count() const { return count_; }

 private:
  template <class T>
  T take() {
    next_ = align_up(next_, sizeof(T)) + sizeof(T);
    ++count_;
    const std::uint64_t bits = arguments_(next_ - sizeof(T), sizeof(T));
    T value = {};
    std::memcpy(&value, &bits, sizeof value);
    return value;
  }

  // Substitutes each `*`, and limits widths to four digits so that they cannot exhaust host memory.
  std::string with_widths(std::string_view written) {
    constexpr std::size_t most_digits = 4;
    std::string spec;
    for (const char c : written) {
      spec += c == '*' ? std::to_string(take<std::int32_t>() % 10000) : std::string(1, c);
      if (spec.size() - spec.find_last_not_of("0123456789") > most_digits + 1) {
        spec.pop_back();
      }
    }
    return spec;
  }

  std::string formatted(const std::string& spec) {
    const char kind = spec.back();
    if (std::string_view("aAeEfFgG").find(kind) != std::string_view::npos) {
      return fmt::sprintf(spec, take<double>());
    }
    if (kind == 's') {
      const auto address = take<std::uint64_t>();
      return fmt::sprintf(spec, address == 0 ? "(null)" : reader_.text(address));
    }
    if (kind == 'p') {
      return fmt::sprintf(spec, std::bit_cast<const void*>(take<std::uintptr_t>()));
    }
    if (std::string_view("cdiouxX").find(kind) == std::string_view::npos) {
      return spec;
    }
    const bool is_long = spec.find_first_of("lzjt") != std::string::npos;
    return is_long ? fmt::sprintf(spec, take<std::int64_t>())
                   : fmt::sprintf(spec, take<std::int32_t>());
  }

  // As on a GPU, an invalid conversion is printed verbatim.
  std::string convert(std::string_view written) {
    try {
      return written == "%%" ? "%" : formatted(with_widths(written));
    } catch (const fmt::format_error&) {
      return std::string(written);
    }
  }

  Reader reader_;
  const PrintedArguments& arguments_;
  std::uint64_t next_ = 0;
  int count_ = 0;
};

}  // namespace

int print(Execution& execution, unsigned lane, std::uint64_t format,
          const PrintedArguments& arguments) {
  execution.cluster.require_turn();
  const Reader reader(execution, lane);
  Printer printer(reader, arguments);
  execution.cluster.grid.print(printer.print(reader.text(format)));
  return printer.count();
}

}  // namespace warpsmith::interp
