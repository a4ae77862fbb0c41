// Random expressions give on each instruction set what the host's C++ gives.
#include <cstring>
#include <random>

#include "support/expr/expr_node.hpp"
#include "tile/host_numbers.hpp"
#include "tile/running.hpp"

namespace warpsmith::test {
namespace {

constexpr int threads = 4;
constexpr int trees_in_kernel = 250;

// By the index of a `HostNumber`.
constexpr std::array types = {pred, u8, s8, u16, s16, u32, s32, u64, s64, f32, f64};
constexpr std::array<HostNumber, types.size()> zeros = {false,
                                                        std::uint8_t{},
                                                        std::int8_t{},
                                                        std::uint16_t{},
                                                        std::int16_t{},
                                                        0U,
                                                        0,
                                                        std::uint64_t{},
                                                        std::int64_t{},
                                                        0.0F,
                                                        0.0};
constexpr int input_count = 3 * types.size();

using Binary = Expr (*)(const Expr&, const Expr&);
constexpr std::array<std::pair<const char*, Binary>, 19> binaries = {
    {{"+", operator+ },
      {"-", operator- },
       {"*", operator* },
        {"/", operator/ },
         {"%", operator% },
          {"&", operator& },
           {"|", operator| },
            {"^", operator^ },
             {"<<", operator<< },
              {">>", operator>> },
               {"==", operator== },
                {"!=", operator!= },
                 {"<", operator<},
                  {"<=", operator<= },
                   {">", operator> },
                    {">=", operator>= }, {"min", min}, {"max", max}, {"ceil_div", ceil_div}}};

using Unary = Expr (*)(const Expr&);
constexpr std::array<std::pair<const char*, Unary>, 3> unaries = {
    {{"-", operator- }, {"~", operator~}, {"abs", math::abs}}};

using Values = std::array<HostNumber, threads>;

struct Tree {
  Type type() const { return types.at(values[0].index()); }

  Expr expr;
  Values values;
  std::string text;
  bool is_of_literals = false;
};

std::uint64_t bits_in_memory(HostNumber number) {
  std::uint64_t bits = 0;
  std::visit([&](auto value) { std::memcpy(&bits, &value, sizeof(value)); }, number);
  return bits;
}

std::string text_of(HostNumber number) {
  const std::string value = std::visit([](auto x) { return Catch::Detail::stringify(+x); }, number);
  return std::string(to_string(types.at(number.index()))) + "{" + value + "}";
}

class Generator {
 public:
  explicit Generator(unsigned seed) : engine_(seed) {}

  // Small numbers, those around a power of two, and any bits.
  HostNumber number(std::size_t type) {
    const std::uint64_t near_power = (std::uint64_t{1} << (8 * below(9) + 63) % 64) + below(3) - 1;
    const std::array<std::uint64_t, 6> choices = {below(9),   below(40),      0 - below(9),
                                                  near_power, 2 * near_power, engine_()};
    const auto whole = static_cast<std::int64_t>(choices.at(below(choices.size())));
    if (is_float(types.at(type))) {
      return *host_cast(zeros.at(type), static_cast<double>(whole) / (below(2) == 0 ? 1 : 10));
    }
    return *host_cast(zeros.at(type), type == 0 ? whole & 1 : whole);
  }

  // It has at least one operator, a value in C++, and no mistake.
  Tree tree(int depth) {
    while (true) {
      const std::optional<Tree> made = any_operator(depth - 1);
      if (made && !is_mistake(made->expr)) {
        ++accepted;
        return *made;
      }
      refused += made ? 1 : 0;
    }
  }

  std::vector<Tree> inputs;
  int accepted = 0;
  int refused = 0;

 private:
  std::uint64_t below(std::uint64_t end) { return engine_() % end; }

  template <class List>
  const auto& one_of(const List& list) {
    return list.at(below(list.size()));
  }

  Tree operand(int depth) {
    if (depth > 0 && below(3) > 0) {
      return tree(depth);
    }
    if (below(5) < 3) {
      return one_of(inputs);
    }
    const HostNumber value = number(below(3) == 0 ? 6 : below(types.size()));
    const HostNumber promoted = std::visit([](auto x) { return HostNumber(+x); }, value);
    Values values;
    values.fill(promoted);
    return {std::visit([](auto x) { return Expr(x); }, value), values, text_of(value), true};
  }

  static std::optional<Tree> with_values(const Expr& expr, const std::string& text,
                                         bool is_of_literals,
                                         const std::function<std::optional<HostNumber>(int)>& of) {
    Tree tree = {expr, {}, text, is_of_literals};
    for (int thread = 0; thread < threads; ++thread) {
      const std::optional<HostNumber> value = of(thread);
      if (!value) {
        return std::nullopt;
      }
      tree.values.at(thread) = *value;
    }
    return tree;
  }

  static std::optional<Tree> converted(std::size_t type, const Tree& a) {
    return with_values(cast(types.at(type), a.expr),
                       std::string(to_string(types.at(type))) + "(" + a.text + ")", false,
                       [&](int i) { return host_cast(zeros.at(type), a.values.at(i)); });
  }

  // Beside a float, a double that is made of literals is a float, as the manual says.
  static bool is_rounded(const Tree& a, const Tree& b) {
    return a.is_of_literals && a.type() == f64 && !b.is_of_literals && b.type() == f32;
  }

  // Most pairs that would need a cast get one.
  std::optional<std::pair<Tree, Tree>> operand_pair(int depth, bool compares) {
    const Tree a = operand(depth);
    std::optional<Tree> b = operand(depth);
    if (is_mistake(a.expr + b->expr) && below(8) > 0) {
      b = converted(a.values[0].index(), *b);
    }
    const auto is_exact = [&](const Tree& one, const Tree& other) {
      return !is_rounded(one, other) || (compares && one.expr.node().literal_type);
    };
    if (!b || !is_exact(a, *b) || !is_exact(*b, a) || a.type() == pred || b->type() == pred) {
      return std::nullopt;
    }
    return below(2) == 0 ? std::pair(a, *b) : std::pair(*b, a);
  }

  std::optional<Tree> binary(int depth) {
    const auto& [spelled, apply] = one_of(binaries);
    const std::string op = spelled;
    const bool compares = apply(1, 1).type() == pred;
    const auto pair = operand_pair(depth, compares);
    if (!pair) {
      return std::nullopt;
    }
    const Tree& a = pair->first;
    const Tree& b = pair->second;
    const bool shifts = op == "<<" || op == ">>";
    return with_values(apply(a.expr, b.expr), "(" + a.text + " " + op + " " + b.text + ")",
                       a.is_of_literals && (shifts || b.is_of_literals),
                       [&](int i) { return host_binary(op, a.values.at(i), b.values.at(i)); });
  }

  std::optional<Tree> choice(int depth) {
    const Tree condition = *converted(0, operand(depth));
    const auto pair = operand_pair(depth, false);
    if (!pair) {
      return std::nullopt;
    }
    const Tree& a = pair->first;
    const Tree& b = pair->second;
    return with_values(select(condition.expr, a.expr, b.expr),
                       "(" + condition.text + " ? " + a.text + " : " + b.text + ")",
                       a.is_of_literals && b.is_of_literals, [&](int i) {
                         return host_select(std::get<bool>(condition.values.at(i)), a.values.at(i),
                                            b.values.at(i));
                       });
  }

  std::optional<Tree> any_operator(int depth) {
    const std::uint64_t kind = below(16);
    if (kind < 13) {
      return kind < 11 ? binary(depth) : choice(depth);
    }
    const Tree a = operand(depth);
    if (kind == 13) {
      return converted(below(types.size()), a);
    }
    const auto& [spelled, apply] = one_of(unaries);
    const std::string op = spelled;
    if (a.type() == pred) {
      return std::nullopt;
    }
    return with_values(apply(a.expr), op + "(" + a.text + ")", a.is_of_literals,
                       [&](int i) { return host_unary(op, a.values.at(i)); });
  }

  std::mt19937_64 engine_;
};

// All of a value shows in 64 bits, the sign of its type too.
Expr stored(const Tree& tree) {
  return is_float(tree.type()) ? cast(b64, cast(f64, tree.expr)) : cast(b64, cast(u64, tree.expr));
}

std::uint64_t stored(HostNumber number) {
  const bool is_real = is_float(types.at(number.index()));
  return bits_in_memory(*host_cast(is_real ? HostNumber(0.0) : std::uint64_t{0}, number));
}

// Gives how many trees ran and agreed.
int check_kernel(const Machine& machine, unsigned seed) {
  Generator generator(seed);
  std::vector<std::uint64_t> inputs;
  std::vector<Tree> trees;
  const Program program = tile::build("trees", machine.target, threads, [&](tile::Builder& k) {
    const tile::View in = k.input("in", u64, {input_count, threads});
    const tile::View out = k.output("out", b64, {trees_in_kernel, threads});
    for (int i = 0; i < input_count; ++i) {
      const std::size_t type = i % types.size();
      const tile::Pointer place = in.at({i, k.thread()});
      Tree input = {k.load({place.address, types.at(type), place.space, place.offset}), {}, {}};
      for (HostNumber& value : input.values) {
        value = generator.number(type);
        inputs.push_back(bits_in_memory(value));
        input.text += text_of(value);
      }
      input.text = "[" + input.text + "]";
      generator.inputs.push_back(input);
    }
    const tile::Pointer own = {k.let(out.at({0, k.thread()}).address), b64};
    for (int i = 0; i < trees_in_kernel; ++i) {
      trees.push_back(generator.tree(1 + i % 4));
      k.store(own + i * threads, stored(trees.back()));
    }
  });
  CHECK(generator.refused < generator.accepted / 2);
  const Buffer in = machine.device.upload(inputs);
  const Buffer out = machine.device.allocate(sizeof(std::uint64_t) * trees_in_kernel * threads);
  Kernel(machine.device, program)
      .launch(machine.device.create_stream(), {in.tensor(u64, {input_count, threads}),
                                               out.tensor(b64, {trees_in_kernel, threads})});
  const std::vector<std::uint64_t> results = out.download<std::uint64_t>();
  auto got = results.begin();
  int agreed = 0;
  for (const Tree& tree : trees) {
    std::array<std::uint64_t, threads> wanted = {};
    std::ranges::transform(tree.values, wanted.begin(), [](HostNumber x) { return stored(x); });
    const auto [want, other] = std::mismatch(wanted.begin(), wanted.end(), got);
    if (want == wanted.end()) {
      ++agreed;
    } else {
      FAIL_CHECK("seed " << seed << ", thread " << want - wanted.begin() << ": " << tree.text
                         << " is " << std::hex << *other << ", not " << *want);
    }
    got += threads;
  }
  return agreed;
}

TEST_CASE("random expressions compute what the host's C++ does") {
  const int wanted = is_full_run() ? 100'000 : 3000;
  for (const char* target : {"sm_90a", "gfx942"}) {
    INFO(target);
    const Machine machine = on_cpu(target);
    int agreed = 0;
    for (int seed = 0; seed < wanted / trees_in_kernel; ++seed) {
      agreed += check_kernel(machine, seed);
    }
    CHECK(agreed == wanted);
  }
}

}  // namespace
}  // namespace warpsmith::test
