#include "support/expr/loop.hpp"

#include "support/expr/constants.hpp"
#include "support/expr/expr_types.hpp"
#include "support/register_types.hpp"

namespace warpsmith {
namespace {

Type counter_type(const Expr& first, const Expr& end) {
  const bool holds_end =
      is_integer(first.type()) && is_integer(end.type()) && fits(end.node().range, first.type());
  const bool first_decides = holds_end && (end.node().literal_type || size_of(first.type()) == 8);
  const Type type = first_decides ? first.type() : common_type(first, end);
  return is_integer_or_bits(type) && size_of(type) == 1 ? s32 : type;
}

// C++ would silently convert a promoted bound that does not fit the counter's type. Dropping the
// promotion makes the stricter rules for registers apply instead.
Expr bound_for(Type type, const Expr& bound) {
  const bool may_change = bound.node().promotion && !fits(bound.node().range, type);
  return promote(may_change && !is_float(type) ? plain(bound) : bound, type);
}

Expr is_negative(const Expr& step) {
  const bool never = !is_float(step.type()) && step.node().range.least >= 0;
  return never ? cast(pred, false) : step < 0;
}

// Converts the step to the counter's type. For an unsigned counter that counts down, returns the
// step's magnitude.
Expr step_for(Type type, const Expr& step, const Expr& counts_down) {
  if (known(step == 0) == 1) {
    return mistake("a loop's step cannot be 0");
  }
  if (is_float(type) || is_signed(type) || known(counts_down) == 0) {
    return promote(step, type);
  }
  if (known(counts_down) == 1 && known(step)) {
    return coerce(0 - static_cast<std::uint64_t>(*known(step)), type);
  }
  return mistake(
      "the step may be negative, but the counter is unsigned; cast the bounds to a signed type, or "
      "the step to an unsigned type");
}

Expr limit(Type type, Whole value) {
  return value < 0 ? cast(type, static_cast<std::int64_t>(value))
                   : cast(type, static_cast<std::uint64_t>(value));
}

}  // namespace

Loop::Loop(const Expr& first, const Expr& end, const Expr& step)
    : type_(counter_type(first, end)),
      first_(bound_for(type_, first)),
      end_(bound_for(type_, end)),
      counts_down_(is_negative(step)),
      step_(step_for(type_, step, counts_down_)) {}

Expr Loop::first() const {
  return is_mistake(step_) ? step_ : cast(type_, first_);
}

Expr Loop::goes_on(Reg counter) const {
  return select(counts_down_, counter > end_, counter < end_);
}

Expr Loop::next(Reg counter) const {
  if (is_float(type_)) {
    return cast(type_, counter + step_);
  }
  return select(counts_down_, cast(type_, next_down(counter)), cast(type_, next_up(counter)));
}

// The counter saturates at its type's limit instead of wrapping around, which also ends the loop.
Expr Loop::next_up(const Expr& counter) const {
  const Whole most = range_of(type_).most;
  const bool has_room =
      range_in(type_, end_.node().range).most - 1 + step_.node().range.most <= most;
  return (has_room ? counter : min(counter, limit(type_, most) - step_)) + step_;
}

Expr Loop::next_down(const Expr& counter) const {
  const Whole least = range_of(type_).least;
  const Range step = step_.node().range;
  const Whole stride = is_signed(type_) ? -step.least : step.most;
  const bool has_room = range_in(type_, end_.node().range).least + 1 - stride >= least;
  if (is_signed(type_)) {
    return (has_room ? counter : max(counter, limit(type_, least) - step_)) + step_;
  }
  return (has_room ? counter : max(counter, step_)) - step_;
}

}  // namespace warpsmith
