#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "worker/script/indexing.hpp"
#include "worker/script/machine.hpp"
#include "worker/script/standard.hpp"

namespace sinew::script {
namespace {

constexpr Effect k_changes = Effect::changes_first_argument;

const Values& items(const Call& c) { return c[0].as<Array>().items; }

// For an edit that takes time in proportion to the array.
Values& edit_all(const Call& c) {
  Meter::current().spend(items(c).size());
  return c[0].edit<Array>().items;
}

// Calls the callback with one item, and with its index too if it has a parameter for that. A callback without a
// parameter for the item gets it as `this`.
Value visit(const Call& c, size_t index, const Value* carried = nullptr) {
  std::array<Value, 3> arguments;
  size_t count = 0;
  if (carried != nullptr) arguments[count++] = *carried;
  Value item = items(c)[index];
  if (Machine::takes(c[1], count)) return c.machine.call(c[1], {arguments.data(), count}, &item);
  arguments[count++] = std::move(item);
  if (Machine::takes(c[1], count + 1)) arguments[count++] = Value(index);
  return c.machine.call(c[1], {arguments.data(), count});
}

bool passes(const Call& c, size_t index) {
  const Value result = visit(c, index);
  if (result.is(Type::boolean)) return result.boolean();
  throw ScriptError(fmt::format("the test must give true or false, not {}", type_name(result)));
}

// The array's length if there is none.
size_t first_where(const Call& c, bool outcome) {
  size_t index = 0;
  while (index < items(c).size() &&
         (c[1].is(Type::function) ? passes(c, index) : equal(items(c)[index], c[1])) != outcome) {
    ++index;
  }
  return index;
}

Value remove_at(const Call& c, int64_t index) {
  const auto size = std::ssize(items(c));
  if (index >= size || index < -size) return {};
  Values& list = c[0].edit<Array>().items;
  const auto place = list.begin() + (index < 0 ? size + index : index);
  Meter::current().spend(static_cast<size_t>(list.end() - place));
  Value removed = std::move(*place);
  list.erase(place);
  return removed;
}

void sort(const Call& c) {
  const auto is_before = [&](const Value& a, const Value& b) {
    Meter::current().spend(4);
    std::array pair = {a, b};
    if (c.size() == 2) {
      const Value order = c.machine.call(c[1], pair);
      if (!order.is(Type::integer) && !order.is(Type::boolean))
        throw ScriptError("the comparison must give an integer");
      return order.is(Type::boolean) ? order.boolean() : order.integer() < 0;
    }
    if (a.type() != b.type() || !apply_operator(Operator::less, pair[0], b)) {
      throw ScriptError(fmt::format("{} and {} cannot be sorted without a comparison", type_name(a), type_name(b)));
    }
    return pair[0].boolean();
  };
  // A script's comparison may be inconsistent or throw. A plain merge sort on a copy is safe with both.
  Values sorted = items(c);
  Values merged(sorted.size());
  for (size_t width = 1; width < sorted.size(); width *= 2, sorted.swap(merged)) {
    const auto at = [&](size_t index) { return sorted.data() + std::min(index, sorted.size()); };
    for (size_t start = 0; start < sorted.size(); start += 2 * width) {
      std::merge(at(start), at(start + width), at(start + width), at(start + 2 * width), &merged[start], is_before);
    }
  }
  c[0] = Value::make<Array>(std::move(sorted));
}

void add_array_editing(Library& library) {
  library.add_edit("push", "array, any", [](const Call& c) { c[0].edit<Array>().items.push_back(std::move(c[1])); });
  library.add_edit("append", "array, array", [](const Call& c) { apply_operator(Operator::add, c[0], c[1]); });
  library.add_edit("clear", "array", [](const Call& c) { c[0] = Value::make<Array>(); });
  library.add_edit("reverse", "array", [](const Call& c) { std::ranges::reverse(edit_all(c)); });
  library.add_edit("insert", "array, i64, any", [](const Call& c) {
    Values& list = edit_all(c);
    list.insert(list.begin() + static_cast<ptrdiff_t>(clamp_slice(c[1].integer(), 0, list.size()).start), c[2]);
  });
  library.add_edit("truncate", "array, i64", [](const Call& c) {
    c[0].edit<Array>().items.resize(clamp_slice(0, c[1].integer(), items(c).size()).count);
  });
  library.add_edit("pad", "array, i64, any", [](const Call& c) {
    for (Values& list = c[0].edit<Array>().items; std::ssize(list) < c[1].integer();) list.push_back(c[2]);
  });
  library.add("pop", "array", [](const Call& c) { return remove_at(c, -1); }, k_changes);
  library.add("shift", "array", [](const Call& c) { return remove_at(c, 0); }, k_changes);
  library.add("remove", "array, i64", [](const Call& c) { return remove_at(c, c[1].integer()); }, k_changes);
  library.add_edit("sort", "array, Fn?", sort);
}

void add_array_queries(Library& library) {
  library.add("len", "array", [](const Call& c) { return Value(items(c).size()); });
  library.add("is_empty", "array", [](const Call& c) { return Value(items(c).empty()); });
  library.add("extract", "array, i64|range, i64?", [](const Call& c) {
    const auto [start, count] = select_slice(c.arguments.subspan(1), items(c).size());
    return Value::make<Array>(Values(items(c).data() + start, items(c).data() + start + count));
  });
  library.add("index_of", "array, any", [](const Call& c) {
    const size_t index = first_where(c, true);
    return index == items(c).size() ? Value(int64_t{-1}) : Value(index);
  });
  library.add("find", "array, Fn", [](const Call& c) {
    const size_t index = first_where(c, true);
    return index == items(c).size() ? Value() : items(c)[index];
  });
  library.add("some", "array, Fn", [](const Call& c) { return Value(first_where(c, true) < items(c).size()); });
  library.add("all", "array, Fn", [](const Call& c) { return Value(first_where(c, false) == items(c).size()); });
  library.add("map", "array, Fn", [](const Call& c) {
    Values results;
    for (size_t i = 0; i < items(c).size(); ++i) results.push_back(visit(c, i));
    return Value::make<Array>(std::move(results));
  });
  library.add("filter", "array, Fn", [](const Call& c) {
    Values kept;
    for (size_t i = 0; i < items(c).size(); ++i) {
      if (passes(c, i)) kept.push_back(items(c)[i]);
    }
    return Value::make<Array>(std::move(kept));
  });
  library.add("reduce", "array, Fn, any?", [](const Call& c) {
    Value result = c.size() == 3 ? c[2] : Value();
    for (size_t i = 0; i < items(c).size(); ++i) result = visit(c, i, &result);
    return result;
  });
}

void add_map_functions(Library& library) {
  library.add("len", "map", [](const Call& c) { return Value(c[0].as<Map>().entries.size()); });
  library.add("is_empty", "map", [](const Call& c) { return Value(c[0].as<Map>().entries.empty()); });
  library.add("get", "map, string", [](const Call& c) { return get_element(c[0], c[1]); });
  for (const bool wants_keys : {true, false}) {
    library.add(wants_keys ? "keys" : "values", "map", [wants_keys](const Call& c) {
      Values list;
      for (const auto& [key, value] : c[0].as<Map>().entries) list.push_back(wants_keys ? Value(key) : value);
      return Value::make<Array>(std::move(list));
    });
  }
  library.add_edit("set", "map, string, any", [](const Call& c) { set_element(c[0], c[1], c[2]); });
  library.add_edit("clear", "map", [](const Call& c) { c[0] = Value::make<Map>(); });
  library.add_edit("mixin", "map, map", [](const Call& c) { apply_operator(Operator::add, c[0], c[1]); });
  const auto remove = [](const Call& c) {
    auto& entries = c[0].edit<Map>().entries;
    const auto entry = entries.find(c[1].text());
    return entry == entries.end() ? Value() : std::move(entries.extract(entry).mapped());
  };
  library.add("remove", "map, string", remove, k_changes);
}

}  // namespace

void add_collection_functions(Library& library) {
  add_array_editing(library);
  add_array_queries(library);
  add_map_functions(library);
}

}  // namespace sinew::script
