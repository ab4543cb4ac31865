#pragma once

#include <functional>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "worker/script/value.hpp"

namespace sinew::script {

class Machine;

// The arguments of a native function, whose types match its signature.
struct Call {
  Machine& machine;
  std::span<Value> arguments;

  Value& operator[](size_t index) const { return arguments[index]; }
  size_t size() const { return arguments.size(); }
};

enum class Effect : uint8_t { none, changes_first_argument };

struct Native {
  struct Parameter {
    uint32_t types = 0;  // A bit for each Type.
    std::vector<std::string> host_types;
  };

  std::string signature;
  std::vector<Parameter> parameters;
  size_t required = 0;
  Effect effect = Effect::none;
  std::function<Value(const Call&)> body;

  bool accepts(std::span<const Value> arguments) const;
};

using Overloads = std::vector<Native>;

// The functions that scripts can call. Once built it is only read, so threads can share it.
class Library {
 public:
  // `signature` lists each parameter's type as `type_of` gives it, or `number` or `any`. A `|` separates alternatives,
  // and last parameters that end in `?` are optional: "string, string|char, i64?". The first overload that accepts the
  // arguments is called. An operator's spelling as the name gives that operator for host types.
  void add(std::string_view name, std::string_view signature, std::function<Value(const Call&)> body,
           Effect effect = Effect::none);

  // A function that changes its first argument and gives no value.
  void add_edit(std::string_view name, std::string_view signature, void (*edit)(const Call&));

  const Overloads* find(std::string_view name) const;

  // Of the functions whose first parameter accepts `receiver`; of all, if it is null.
  std::vector<std::string> names(const Value* receiver) const;

 private:
  std::map<std::string, Overloads, std::less<>> m_functions;
};

}  // namespace sinew::script
