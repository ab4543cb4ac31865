#include <fmt/core.h>

#include <algorithm>

#include "worker/base/text.hpp"
#include "worker/script/machine.hpp"

namespace sinew::script {
namespace {

constexpr size_t k_cost_of_native = 8;

// Runs a function when it goes out of scope, also on an error that the script goes on to catch.
template <typename Action>
struct Finally {
  Action action;
  ~Finally() { action(); }
};

template <typename Action>
Finally(Action) -> Finally<Action>;

std::string describe_types(std::span<const Value> arguments) {
  std::vector<std::string> types;
  for (const Value& argument : arguments) types.emplace_back(type_name(argument));
  return join(types, ", ");
}

// What the script may have meant by a call that matches nothing.
std::string suggest(std::string_view name, const Library& library, const Module& module,
                    std::span<const Value> arguments) {
  for (const auto& [alias, imported] : module.imports) {
    if (imported->find(name, arguments.size()) == nullptr) continue;
    return alias.empty() ? fmt::format("import `{}` with `as NAME`, and write `NAME::{}`", imported->path, name)
                         : fmt::format("did you mean `{}::{}`?", alias, name);
  }
  std::vector<std::string> forms;
  for (const auto& [key, function] : module.by_name_and_arity) {
    if (key.first == name) forms.push_back(fmt::format("{} arguments", key.second));
  }
  std::vector<std::string> names = library.names(arguments.empty() ? nullptr : arguments.data());
  const bool fits_receiver = std::ranges::count(names, name) > 0;
  for (const auto& [key, function] : module.by_name_and_arity) names.push_back(key.first);
  if (std::string typo = did_you_mean(name, names); forms.empty() && !fits_receiver && !typo.empty()) return typo;

  if (const Overloads* overloads = library.find(name)) {
    for (const Native& native : *overloads) forms.push_back(fmt::format("({})", native.signature));
  }
  return forms.empty() ? "" : fmt::format("`{}` takes {}", name, join(forms, " or "));
}

const Function* script_function(const FunctionPointer& pointer, size_t argument_count) {
  const size_t total = pointer.curried.size() + argument_count;
  if (pointer.closure == nullptr) return pointer.module->find(pointer.name, total);
  return pointer.closure->parameter_count == total ? pointer.closure : nullptr;
}

const Function* find_method(const CallSite& site, const Module& module, std::span<const Value> all) {
  if (!site.has_typed_methods) return site.function;
  const Function* typed = module.find(fmt::format("{}.{}", type_name(all[0]), site.name), all.size() - 1);
  return typed != nullptr ? typed : site.function;
}

}  // namespace

const Native& Machine::find_native(std::string_view name, const Overloads* overloads,
                                   std::span<const Value> arguments) const {
  if (overloads != nullptr) {
    for (const Native& native : *overloads) {
      if (native.accepts(arguments)) return native;
    }
  }
  Meter::current().spend(100'000);  // Finding a suggestion is slow, and a loop could catch the error.
  throw ScriptError(Fault::function_not_found,
                    fmt::format("there is no function `{}({})`", shorten(name), describe_types(arguments)),
                    suggest(name, m_library, *m_frames[m_depth - 1].function->module, arguments));
}

Value Machine::call_native(const Native& native, std::span<Value> arguments) {
  // A native may go through each string that it is given, unless it only adds to the first.
  size_t bytes = 0;
  for (const Value& argument : arguments.subspan(native.effect == Effect::none ? 0 : 1)) {
    if (argument.is(Type::string)) bytes += argument.text().size();
  }
  m_meter.spend(k_cost_of_native + bytes / 16);
  return native.body({*this, arguments});
}

Value Machine::call_site(Frame& frame, const CallSite& site, uint32_t base) {
  const std::span<Value> arguments(frame.registers.data() + base, site.argument_count);
  if (site.module.empty()) {
    const Finally clear{[&] { std::ranges::fill(arguments, Value()); }};
    return call_native(find_native(site.name, site.natives, arguments), arguments);
  }
  const Module& own = *frame.function->module;
  const Module& module = site.module == "global" ? own : find_module(own, site.module);
  const Function* function = module.find(site.name, arguments.size());
  if (function != nullptr && !function->is_private) return invoke(*function, arguments, nullptr);
  throw ScriptError(Fault::function_not_found,
                    fmt::format("there is no function `{}::{}({})`", site.module, site.name, describe_types(arguments)),
                    function != nullptr ? "it is private" : suggest(site.name, Library(), module, arguments));
}

Value Machine::call_method(Frame& frame, const CallSite& site, uint32_t base) {
  const Place& place = site.receiver;
  const std::span<Value> all(frame.registers.data() + base, site.argument_count);
  const std::span<Value> rest = all.subspan(1);
  const Finally clear{[&] {
    std::ranges::fill(all, Value());
    release(frame, place);
  }};

  // Only a callee that can change the receiver needs the path to it unshared, so look first.
  Value scratch;
  all[0] = follow(frame, place, place.steps.size(), Access::read, scratch);
  Value pointer;
  std::span<Value> arguments = rest;
  if (const Value* member = all[0].is(Type::map) ? all[0].as<Map>().find(site.name) : nullptr;
      member != nullptr && member->is(Type::function)) {
    pointer = *member;
  } else if (site.name == "call" && !all[0].is(Type::function) && !rest.empty() && rest[0].is(Type::function)) {
    pointer = rest[0];
    arguments = rest.subspan(1);
  }
  const Function* function = find_method(site, *frame.function->module, all);
  const bool is_native = pointer.is(Type::unit) && function == nullptr;
  const Native* native = is_native ? &find_native(site.name, site.natives, all) : nullptr;
  if (is_native && native->effect == Effect::none) return call_native(*native, all);
  if (is_native && !place.constant_name.empty()) {
    throw ScriptError(fmt::format("`{}` is a constant, so `{}` cannot change it", place.constant_name, site.name));
  }

  Value copy = std::move(all[0]);
  if (place.constant_name.empty()) copy = Value();
  Value& receiver =
      place.constant_name.empty() ? follow(frame, place, place.steps.size(), Access::write, scratch) : copy;
  const Cell* cell = place.root == Place::Root::cell ? &frame.registers[place.index].as<Cell>() : nullptr;
  if (cell != nullptr) cell->is_borrowed = true;
  if (is_native) std::swap(receiver, all[0]);
  const Finally give_back{[&] {
    if (is_native) std::swap(receiver, all[0]);
    if (cell != nullptr) cell->is_borrowed = false;
  }};
  if (is_native) return call_native(*native, all);
  return pointer.is(Type::unit) ? invoke(*function, rest, &receiver) : call(pointer, arguments, &receiver);
}

Value Machine::call(const Value& pointer, std::span<Value> arguments, Value* self) {
  // NOLINTNEXTLINE(performance-unnecessary-copy-initialization): the call may overwrite the original
  const Value kept = pointer;
  const auto& callee = kept.as<FunctionPointer>();
  const Function* function = script_function(callee, arguments.size());
  Values all;
  if (!callee.curried.empty()) {
    all.reserve(callee.curried.size() + arguments.size());
    all.assign(callee.curried.begin(), callee.curried.end());
    std::ranges::move(arguments, std::back_inserter(all));
    arguments = all;
  }
  if (function != nullptr) return invoke(*function, arguments, self);
  if (callee.closure != nullptr) throw ScriptError("the closure was called with the wrong number of arguments");
  const Native& native = find_native(callee.name, m_library.find(callee.name), arguments);
  // Natives that call back could otherwise recurse with no frame to count.
  if (std::ranges::any_of(arguments, [](const Value& argument) { return argument.is(Type::function); })) {
    throw ScriptError(fmt::format("`{}` cannot be given a function when it is called through a pointer", callee.name));
  }
  return call_native(native, arguments);
}

bool Machine::takes(const Value& pointer, size_t argument_count) {
  return script_function(pointer.as<FunctionPointer>(), argument_count) != nullptr;
}

Value Machine::make_pointer(std::string_view name) const {
  return Value::make<FunctionPointer>(name, *m_frames[m_depth - 1].function->module);
}

bool Machine::has_function(std::string_view name, size_t parameter_count) const {
  return m_frames[m_depth - 1].function->module->find(name, parameter_count) != nullptr;
}

// Outside maps, a property is a native function of one argument: `text.len`.
Value Machine::get_property(const Value& container, const Value& name) {
  if (container.is(Type::map)) {
    const Value* entry = container.as<Map>().find(name.text());
    return entry != nullptr ? *entry : Value();
  }
  Value argument = container;
  const Overloads* overloads = m_library.find(name.text());
  const bool has_properties = !container.is(Type::host) && !container.is(Type::unit);
  if (has_properties && overloads != nullptr) {
    for (const Native& native : *overloads) {
      if (native.effect == Effect::none && native.accepts({&argument, 1})) return call_native(native, {&argument, 1});
    }
  }
  throw ScriptError(Fault::property, fmt::format("{} has no property `{}`", type_name(container), name.text()),
                    overloads != nullptr ? fmt::format("to call a method, write `{}(...)`", name.text()) : "");
}

}  // namespace sinew::script
