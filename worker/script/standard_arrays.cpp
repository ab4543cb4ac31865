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

bool passes(const Call& c, size_t index) { return is_true(visit(c, index)); }

// Where a search starts: at a third argument, if there is one.
size_t search_start(const Call& c) { return c.size() == 3 ? clamp_slice(c[2].integer(), 0, items(c).size()).start : 0; }

// The array's length if there is none.
size_t first_where(const Call& c, bool outcome) {
  size_t index = search_start(c);
  while (index < items(c).size() &&
         (c[1].is(Type::function) ? passes(c, index) : equal(items(c)[index], c[1])) != outcome)
    ++index;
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

bool is_in_natural_order(const Value& a, const Value& b) {
  if (a.is(Type::floating) && b.is(Type::floating)) return a.number() < b.number();
  Value result = a;
  if (a.type() == b.type() && apply_operator(Operator::less, result, b)) return result.boolean();
  throw ScriptError(fmt::format("{} and {} cannot be sorted without a comparison", type_name(a), type_name(b)));
}

Value sorted(const Call& c, bool is_descending = false) {
  const auto is_before = [&](const Value& a, const Value& b) {
    Meter::current().spend(4);
    if (c.size() == 1) return is_descending ? is_in_natural_order(b, a) : is_in_natural_order(a, b);
    std::array pair = {a, b};
    const Value order = c.machine.call(c[1], pair);
    if (!order.is(Type::integer) && !order.is(Type::boolean)) throw ScriptError("the comparison must give an integer");
    return order.is(Type::boolean) ? order.boolean() : order.integer() < 0;
  };
  // A script's comparison may be inconsistent or throw. A plain merge sort on a copy is safe with both.
  Values list = items(c);
  Values merged(list.size());
  for (size_t width = 1; width < list.size(); width *= 2, list.swap(merged)) {
    const auto at = [&](size_t index) { return list.data() + std::min(index, list.size()); };
    for (size_t start = 0; start < list.size(); start += 2 * width) {
      std::merge(at(start), at(start + width), at(start + width), at(start + 2 * width), &merged[start], is_before);
    }
  }
  return Value::make<Array>(std::move(list));
}

void add_sorting(Library& library) {
  for (const std::string suffix : {"", "_by"}) {
    const std::string signature = suffix.empty() ? "array, Fn?" : "array, Fn";
    library.add_edit("sort" + suffix, signature, [](const Call& c) { c[0] = sorted(c); });
    library.add("order" + suffix, signature, [](const Call& c) { return sorted(c); });
  }
  library.add_edit("sort_desc", "array", [](const Call& c) { c[0] = sorted(c, true); });
  library.add("order_desc", "array", [](const Call& c) { return sorted(c, true); });
}

// Takes out the items that are selected, or else the others, and returns them.
Value take_out(const Call& c, bool takes_selected) {
  const bool has_test = c[1].is(Type::function);
  const Slice slice = has_test ? Slice{} : select_slice(c.arguments.subspan(1), items(c).size());
  if (!has_test && slice.count == 0) return Value::make<Array>();
  Values kept;
  Values taken;
  for (size_t i = 0; i < items(c).size(); ++i) {
    const bool is_selected = has_test ? passes(c, i) : i >= slice.start && i < slice.start + slice.count;
    (is_selected == takes_selected ? taken : kept).push_back(items(c)[i]);
  }
  c[0] = Value::make<Array>(std::move(kept));
  return Value::make<Array>(std::move(taken));
}

void splice(const Call& c) {
  const auto [start, count] = select_slice(c.arguments.subspan(1, c.size() - 2), items(c).size());
  const Values& added = c.arguments.back().as<Array>().items;
  Values& list = edit_all(c);
  const auto first = list.begin() + static_cast<ptrdiff_t>(start);
  list.insert(list.erase(first, first + static_cast<ptrdiff_t>(count)), added.begin(), added.end());
}

void remove_repeats(const Call& c) {
  Values kept;
  for (const Value& item : items(c)) {
    std::array pair = {kept.empty() ? Value() : kept.back(), item};
    if (kept.empty() || !(c.size() == 2 ? is_true(c.machine.call(c[1], pair)) : equal(pair[0], item)))
      kept.push_back(item);
  }
  c[0] = Value::make<Array>(std::move(kept));
}

void add_array_reshaping(Library& library) {
  for (const std::string selection : {"array, range", "array, i64, i64", "array, Fn"}) {
    library.add("drain", selection, [](const Call& c) { return take_out(c, true); }, k_changes);
    library.add("retain", selection, [](const Call& c) { return take_out(c, false); }, k_changes);
    if (!selection.ends_with("Fn")) library.add_edit("splice", selection + ", array", splice);
  }
  library.add("split", "array, i64", [](const Call& c) { return take_out(c, true); }, k_changes);
  library.add_edit("dedup", "array, Fn?", remove_repeats);
  library.add_edit("chop", "array, i64", [](const Call& c) {
    Values& list = edit_all(c);
    list.erase(list.begin(), list.end() - static_cast<ptrdiff_t>(clamp_slice(0, c[1].integer(), list.size()).count));
  });
  library.add_edit("for_each", "array, Fn", [](const Call& c) {
    Values& list = edit_all(c);
    for (size_t i = 0; i < list.size(); ++i) {
      Value index(i);
      c.machine.call(c[1], {&index, Machine::takes(c[1], 0) ? 0U : 1U}, &list[i]);
    }
  });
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
  library.add_edit("set", "array, i64, any", [](const Call& c) {
    const Slice slice = clamp_slice(c[1].integer(), 1, items(c).size());
    if (slice.count == 1) c[0].edit<Array>().items[slice.start] = c[2];
  });
}

void add_array_queries(Library& library) {
  library.add("len", "array", [](const Call& c) { return Value(items(c).size()); });
  library.add("is_empty", "array", [](const Call& c) { return Value(items(c).empty()); });
  library.add("extract", "array, i64|range, i64?", [](const Call& c) {
    const auto [start, count] = select_slice(c.arguments.subspan(1), items(c).size());
    return Value::make<Array>(Values(items(c).data() + start, items(c).data() + start + count));
  });
  library.add("index_of", "array, any, i64?", [](const Call& c) {
    const size_t index = first_where(c, true);
    return index == items(c).size() ? Value(int64_t{-1}) : Value(index);
  });
  library.add("find", "array, Fn, i64?", [](const Call& c) {
    const size_t index = first_where(c, true);
    return index == items(c).size() ? Value() : items(c)[index];
  });
  library.add("find_map", "array, Fn, i64?", [](const Call& c) {
    Value found;
    for (size_t i = search_start(c); i < items(c).size() && found.is(Type::unit); ++i) found = visit(c, i);
    return found;
  });
  library.add("get", "array, i64", [](const Call& c) {
    const Slice slice = clamp_slice(c[1].integer(), 1, items(c).size());
    return slice.count == 1 ? items(c)[slice.start] : Value();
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
  for (const bool is_reversed : {false, true}) {
    library.add(is_reversed ? "reduce_rev" : "reduce", "array, Fn, any?", [is_reversed](const Call& c) {
      Value result = c.size() == 3 ? c[2] : Value();
      for (size_t i = 0, size = items(c).size(); i < size; ++i)
        result = visit(c, is_reversed ? size - 1 - i : i, &result);
      return result;
    });
  }
  library.add("zip", "array, array, Fn", [](const Call& c) {
    const Values& others = c[1].as<Array>().items;
    Values results;
    for (size_t i = 0; i < std::min(items(c).size(), others.size()); ++i) {
      std::array arguments = {items(c)[i], others[i], Value(i)};
      results.push_back(c.machine.call(c[2], {arguments.data(), Machine::takes(c[2], 3) ? 3U : 2U}));
    }
    return Value::make<Array>(std::move(results));
  });
}

}  // namespace

void add_array_functions(Library& library) {
  add_array_editing(library);
  add_array_reshaping(library);
  add_sorting(library);
  add_array_queries(library);
}

}  // namespace sinew::script
