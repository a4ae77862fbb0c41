// Calls a function of `ops` without running its Python code. The first call of each form rehearses
// the function on placeholders, which shows the launch that it makes. warpsmith/_replay.py has that
// half.
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>

#include "eager.hpp"
#include "form.hpp"
#include "in_flight.hpp"
#include "launch.hpp"
#include "parts.hpp"
#include "stack_vector.hpp"
#include "warnings.hpp"

namespace warpsmith::python {
namespace {

namespace nb = nanobind;

// As `_replay.role_of` numbers them.
enum class Role : std::uint8_t { unknown, constant, dlpack_tensor, torch_tensor };

// `_replay.Recipe` says what these are.
struct Recipe {
  struct Source {
    std::size_t argument;
    nb::object allocate;  ///< Null for a tensor that the caller gives.
  };

  explicit Recipe(nb::handle recipe)
      : key(nb::cast<std::string>(recipe.attr("key"))),
        callee(key),
        written(nb::cast<std::uint64_t>(recipe.attr("written"))),
        results(recipe.attr("results")),
        new_workspace(recipe.attr("new_workspace")) {
    for (const nb::handle source : nb::object(recipe.attr("sources"))) {
      const nb::object allocate = source[1];
      fresh |= allocate.is_none() ? 0 : std::uint64_t{1} << sources.size();
      sources.push_back(
          {nb::cast<std::size_t>(source[0]), allocate.is_none() ? nb::object() : allocate});
    }
    for (const nb::handle scalar : nb::object(recipe.attr("scalars"))) {
      scalars.push_back(number_of(scalar));
    }
  }
  Recipe(const Recipe&) = delete;
  Recipe& operator=(const Recipe&) = delete;
  ~Recipe() = default;

  std::string key;
  Callee callee;
  std::uint64_t written;
  std::uint64_t fresh = 0;
  nb::object results;
  nb::object new_workspace;
  std::vector<Source> sources;
  std::vector<Number> scalars;
};

struct Rehearsed {
  std::optional<Recipe> recipe;   ///< Empty if the function does anything but make one launch.
  std::vector<nb::object> named;  ///< Those whose addresses the form has, and so must stay unique.
};

// The GIL guards it. It is never destroyed, because Python is gone by then.
struct Replays {
  std::map<PyObject*, std::pair<nb::object, Role>> roles;
  FormTable<Rehearsed> calls;
  nb::object chosen_stream;
};

Replays& replays() {
  static Replays& instance = *new Replays;
  return instance;
}

nb::object from_replay_module(const char* name) {
  return nb::module_::import_("warpsmith._replay").attr(name);
}

Role role_of(nb::handle value) {
  if (has_plain_type(value)) {
    return Role::torch_tensor;
  }
  auto& roles = replays().roles;
  if (const auto found = roles.find(value.type().ptr()); found != roles.end()) {
    return found->second.second;
  }
  const auto role = static_cast<Role>(nb::cast<int>(from_replay_module("role_of")(value)));
  if (roles.size() >= 256) {  // A program may make classes without end.
    const auto forgotten = std::exchange(roles, {});
  }
  roles.try_emplace(value.type().ptr(), nb::borrow(value.type()), role);
  return role;
}

class Call {
 public:
  Call(nb::handle function, nb::handle arguments) : function_(function), arguments_(arguments) {}

  /// Returns null, having done nothing, if the function itself must run.
  nb::object replay() {
    form_.add(function_.ptr());
    if (!read(arguments_, 0) || tensors_.size() == 0 || !view_tensors()) {
      return {};
    }
    FormTable<Rehearsed>::Entry known = replays().calls.find(form_);
    if (!known) {
      known = rehearse();
      replays().calls.add(form_, known);
    }
    return known->recipe ? follow(*known->recipe) : nb::object();
  }

 private:
  bool read(nb::handle value, int depth) {
    const auto* type = Py_TYPE(value.ptr());
    form_.add(type);
    if (type == &PyTuple_Type) {
      return depth < 2 && read_items(value, depth + 1);
    }
    if (value.is_none()) {
      return true;
    }
    if (type == &PyBool_Type) {
      form_.add(value.ptr());
    } else if (type == &PyFloat_Type) {
      form_.add(PyFloat_AsDouble(value.ptr()));
    } else if (std::int64_t number = 0; type == &PyLong_Type && nb::try_cast(value, number)) {
      form_.add(number);
    } else if (std::string_view text; type == &PyUnicode_Type && nb::try_cast(value, text)) {
      form_.add_text(text);
    } else {
      return read_object(value);
    }
    return true;
  }

  bool read_items(nb::handle tuple, int depth) {
    const Py_ssize_t count = PyTuple_Size(tuple.ptr());
    form_.add(count);
    for (Py_ssize_t i = 0; i < count; ++i) {
      if (!read(PyTuple_GetItem(tuple.ptr(), i), depth)) {
        return false;
      }
    }
    return true;
  }

  bool read_object(nb::handle value) {
    const Role role = role_of(value);
    if (role == Role::constant) {
      form_.add(value.ptr());
      constants_.push_back(nb::borrow(value));
      return true;
    }
    if (role == Role::unknown || tensors_.is_full() ||
        (tensors_.size() > 0 && role != tensors_role_)) {
      return false;
    }
    tensors_role_ = role;
    tensors_.add([&] { return value; });
    return true;
  }

  bool is_torch() const { return tensors_role_ == Role::torch_tensor; }

  // If a tensor has no view, the function says why, and knows the tensor's place in the launch.
  bool view_tensors() {
    if (is_torch() && !can_bypass_torch(tensors_.all())) {
      return false;
    }
    views_.emplace(is_torch() ? std::nullopt : chosen_stream());
    try {
      for (const nb::handle object : tensors_.all()) {
        form_.add_type_and_shape(given_.add([&] { return views_->view(object, 0); }).tensor);
      }
    } catch (const Error&) {
      return false;
    } catch (const nb::python_error& error) {
      if (!error.matches(PyExc_Exception)) {
        throw;
      }
      return false;
    }
    return true;
  }

  static std::optional<void*> chosen_stream() {
    nb::object& get = replays().chosen_stream;
    if (!get) {
      get = nb::module_::import_("warpsmith._dlpack").attr("chosen_stream");
    }
    return stream_of(nb::cast<std::optional<std::uintptr_t>>(get()));
  }

  FormTable<Rehearsed>::Entry rehearse() const {
    auto rehearsed = std::make_shared<Rehearsed>();
    rehearsed->named = constants_;
    rehearsed->named.push_back(nb::borrow(function_));
    nb::list likes;
    for (std::size_t i = 0; i < tensors_.size(); ++i) {
      likes.append(shape_and_type(given_[i].tensor));
      rehearsed->named.push_back(nb::borrow(tensors_[i].type()));
    }
    const nb::object recipe =
        from_replay_module("rehearse")(function_, arguments_, tensors_[0], likes);
    if (!recipe.is_none() && nb::len(nb::object(recipe.attr("sources"))) <= most_tensors) {
      rehearsed->recipe.emplace(recipe);
    }
    return rehearsed;
  }

  nb::object follow(const Recipe& recipe) {
    KernelArguments arguments;
    StackVector<nb::object, most_tensors> passed;
    for (const Recipe::Source& source : recipe.sources) {
      const std::size_t place = passed.size();
      const nb::handle given = tensors_[source.argument];
      if (source.allocate) {
        const nb::handle fresh = passed.add([&] { return source.allocate(given); });
        arguments.add(views_->view(fresh, place).for_use(place, true));
        continue;
      }
      const bool is_written = (recipe.written >> place & 1U) != 0;
      arguments.add(given_[source.argument].for_use(place, is_written));
      passed.add([&] { return nb::borrow(given); });
      if (is_written && is_torch()) {
        mark_overwritten(given);
      }
    }
    for (const Number& scalar : recipe.scalars) {
      arguments.add(scalar);
    }
    const auto [place, workspace] = launch_views(recipe.callee, *views_, arguments, recipe.fresh,
                                                 passed[0], recipe.new_workspace);
    if (!is_torch()) {
      hold_until_done(place, list_of(passed.all()), workspace);
    }
    issue_warnings();
    return picked(recipe.results, passed.all());
  }

  static nb::list list_of(std::span<const nb::object> objects) {
    nb::list all;
    for (const nb::handle object : objects) {
      all.append(object);
    }
    return all;
  }

  static nb::object picked(nb::handle results, std::span<const nb::object> passed) {
    if (PyLong_CheckExact(results.ptr())) {
      return passed[PyLong_AsSize_t(results.ptr())];
    }
    if (results.is_none()) {
      return nb::none();
    }
    nb::list all;
    for (const nb::handle result : results) {
      all.append(picked(result, passed));
    }
    return nb::tuple(all);
  }

  static constexpr std::size_t most_tensors = 16;

  nb::handle function_;
  nb::handle arguments_;
  Form form_;
  std::vector<nb::object> constants_;
  StackVector<nb::handle, most_tensors> tensors_;  // Those among the arguments, in order.
  Role tensors_role_ = Role::unknown;
  std::optional<Views> views_;
  StackVector<View, most_tensors> given_;
};

nb::object replay(nb::handle function, nb::handle arguments) {
  nb::object results = Call(function, arguments).replay();
  return results ? std::move(results) : nb::not_implemented();
}

}  // namespace

void add_replay(nb::module_& module) {
  module.def("replay", replay);
}

void forget_replays() {
  const Replays forgotten = std::exchange(replays(), {});
}

}  // namespace warpsmith::python
