#include "worker/script/standard.hpp"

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
  library.add("start", "range", [](const Call& c) { return Value(c[0].as<Range>().start); });
  library.add("end", "range", [](const Call& c) { return Value(c[0].as<Range>().end); });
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
  add_pointer_functions(library);
  add_range_functions(library);
  add_number_functions(library);
  add_string_functions(library);
  add_collection_functions(library);
  return library;
}

}  // namespace sinew::script
