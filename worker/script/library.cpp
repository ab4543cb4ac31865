#include "worker/script/library.hpp"

#include <algorithm>

#include "worker/base/text.hpp"

namespace sinew::script {
namespace {

constexpr uint32_t bit(Type type) { return 1U << static_cast<uint32_t>(type); }

uint32_t built_in_types(std::string_view name) {
  if (name == "any") return ~0U;
  if (name == "number") return bit(Type::integer) | bit(Type::floating);
  for (auto type = Type::unit; type < Type::host; type = static_cast<Type>(static_cast<int>(type) + 1)) {
    if (type_name(type) == name) return bit(type);
  }
  return 0;
}

bool matches(const Native::Parameter& parameter, const Value& value) {
  return (parameter.types & bit(value.type())) != 0 ||
         (value.is(Type::host) && std::ranges::count(parameter.host_types, type_name(value)) > 0);
}

}  // namespace

bool Native::accepts(std::span<const Value> arguments) const {
  if (arguments.size() < required || arguments.size() > parameters.size()) return false;
  return std::equal(arguments.begin(), arguments.end(), parameters.begin(),
                    [](const Value& value, const Parameter& parameter) { return matches(parameter, value); });
}

void Library::add(std::string_view name, std::string_view signature, std::function<Value(const Call&)> body,
                  Effect effect) {
  Native native{.signature = std::string(signature), .effect = effect, .body = std::move(body)};
  while (!signature.empty()) {
    Native::Parameter& parameter = native.parameters.emplace_back();
    std::string_view alternatives = take_until(signature, ", ");
    if (!alternatives.ends_with('?')) native.required = native.parameters.size();
    for (alternatives = take_until(alternatives, "?"); !alternatives.empty();) {
      const std::string_view type = take_until(alternatives, "|");
      parameter.types |= built_in_types(type);
      if (built_in_types(type) == 0) parameter.host_types.emplace_back(type);
    }
  }
  m_functions[std::string(name)].push_back(std::move(native));
}

void Library::add_edit(std::string_view name, std::string_view signature, void (*edit)(const Call&)) {
  const auto body = [edit](const Call& call) {
    edit(call);
    return Value();
  };
  add(name, signature, body, Effect::changes_first_argument);
}

const Overloads* Library::find(std::string_view name) const {
  const auto entry = m_functions.find(name);
  return entry == m_functions.end() ? nullptr : &entry->second;
}

std::vector<std::string> Library::names(const Value* receiver) const {
  const auto applies = [&](const Native& native) {
    return receiver == nullptr || (!native.parameters.empty() && matches(native.parameters[0], *receiver));
  };
  std::vector<std::string> found;
  for (const auto& [name, overloads] : m_functions) {
    if (std::ranges::any_of(overloads, applies)) found.push_back(name);
  }
  return found;
}

}  // namespace sinew::script
