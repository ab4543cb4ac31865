#include "worker/script/standard.hpp"

#include <fmt/core.h>

#include "worker/script/format.hpp"
#include "worker/script/machine.hpp"

namespace sinew::script {
namespace {

void add_printing(Library& library, std::string_view print, std::string_view convert, Style style) {
  library.add(print, "any?", [style](const Call& c) {
    Meter::current().spend(200);
    c.machine.host().print(c.size() == 0 ? "" : to_text(c[0], style).text(), c.machine.location());
    return Value();
  });
  library.add(convert, "any", [style](const Call& c) { return to_text(c[0], style); });
}

void add_pointer_functions(Library& library) {
  constexpr int k_most_arguments = 12;
  library.add("Fn", "string", [](const Call& c) { return c.machine.make_pointer(c[0].text()); });
  library.add("name", "Fn", [](const Call& c) { return Value(c[0].as<FunctionPointer>().name); });
  library.add("is_anonymous", "Fn", [](const Call& c) { return Value(c[0].as<FunctionPointer>().closure != nullptr); });
  library.add("is_def_fn", "string, i64", [](const Call& c) {
    return Value(c.machine.has_function(c[0].text(), static_cast<size_t>(c[1].integer())));
  });
  library.add("is_def_fn", "string, string, i64", [](const Call& c) {
    return Value(
        c.machine.has_function(fmt::format("{}.{}", c[0].text(), c[1].text()), static_cast<size_t>(c[2].integer())));
  });
  std::string signature = "Fn";
  for (int count = 0; count <= k_most_arguments; ++count, signature += ", any") {
    library.add("call", signature, [](const Call& c) { return c.machine.call(c[0], c.arguments.subspan(1)); });
    library.add("curry", signature, [](const Call& c) {
      Values& curried = c[0].edit<FunctionPointer>().curried;
      curried.insert(curried.end(), c.arguments.begin() + 1, c.arguments.end());
      return c[0];
    });
  }
}

void add_range_functions(Library& library) {
  library.add("range", "i64, i64, i64?", [](const Call& c) {
    const int64_t step = c.size() == 3 ? c[2].integer() : 1;
    if (step == 0) throw ScriptError("a range's step cannot be zero");
    return Value::make<Range>(c[0].integer(), c[1].integer(), false, step);
  });
  library.add("range", "f64, f64, f64", [](const Call& c) {
    const double step = c[2].number();
    if (step == 0) throw ScriptError("a range's step cannot be zero");
    Values numbers;
    double next = c[0].number();
    while (step > 0 ? next < c[1].number() : next > c[1].number())
      numbers.emplace_back(std::exchange(next, next + step));
    return Value::make<Array>(std::move(numbers));
  });
  library.add("is_inclusive", "range", [](const Call& c) { return Value(c[0].as<Range>().includes_end); });
  library.add("is_exclusive", "range", [](const Call& c) { return Value(!c[0].as<Range>().includes_end); });
  library.add("is_empty", "range",
              [](const Call& c) { return Value(!c[0].as<Range>().contains(c[0].as<Range>().start)); });
  library.add("start", "range", [](const Call& c) { return Value(c[0].as<Range>().start); });
  library.add("end", "range", [](const Call& c) { return Value(c[0].as<Range>().end); });
}

void refuse_left_out_functions(Library& library) {
  const auto refuse = [&](std::initializer_list<const char*> names, const char* hint) {
    for (const char* name : names) {
      library.add(name, "any?, any?", [name, hint](const Call&) -> Value {
        throw ScriptError(Fault::function_not_found, fmt::format("Rhai's `{}` is left out of Sinew", name), hint);
      });
    }
  };
  refuse({"eval"}, "put the code in a function, or in a script to import");
  refuse({"blob", "to_blob"}, "use an array of integers");
  refuse({"timestamp", "sleep"}, "a build must give the same result at any time");
  refuse({"tag", "set_tag"}, "keep the number beside the value, in a map");
}

}  // namespace

Library standard_library() {
  Library library;
  add_printing(library, "print", "to_string", Style::display);
  add_printing(library, "debug", "to_debug", Style::debug);
  library.add("type_of", "any", [](const Call& c) { return Value(type_name(c[0])); });
  for (const char* signature : {"array, any", "map, string", "string, string|char", "range, i64"}) {
    library.add("contains", signature, [](const Call& c) {
      apply_operator(Operator::in, c[1], c[0]);
      return c[1];
    });
  }
  library.add("exit", "any?", [](const Call&) -> Value { throw Exit(); });
  library.add("take", "any", [](const Call& c) { return std::move(c[0]); }, Effect::changes_first_argument);
  add_pointer_functions(library);
  add_range_functions(library);
  add_number_functions(library);
  add_string_functions(library);
  add_array_functions(library);
  add_map_functions(library);
  refuse_left_out_functions(library);
  return library;
}

}  // namespace sinew::script
