#pragma once

#include <array>
#include <cstdint>
#include <exception>
#include <string>

#include "worker/base/diagnostic.hpp"

namespace sinew::script {

struct Position {
  uint32_t line = 1;
  uint32_t column = 1;
};

inline Location locate(const std::string& path, Position position) { return {path, position.line, position.column}; }

// Kinds of fault, which a script that catches one can tell apart.
enum class Fault : uint8_t {
  runtime,
  arithmetic,
  array_bounds,
  string_bounds,
  bit_bounds,
  function_not_found,
  variable_not_found,
  module_not_found,
  property
};

// Rhai's own.
constexpr std::string_view fault_name(Fault fault) {
  constexpr std::array k_names = {"ErrorRuntime",          "ErrorArithmetic",     "ErrorArrayBounds",
                                  "ErrorStringBounds",     "ErrorBitFieldBounds", "ErrorFunctionNotFound",
                                  "ErrorVariableNotFound", "ErrorModuleNotFound", "ErrorDotExpr"};
  return k_names[static_cast<size_t>(fault)];
}

// Ends a run without a fault.
struct Exit : std::exception {};

// A fault while a script runs. Whoever throws it need not know where: the machine fills in the place.
class ScriptError : public std::exception {
 public:
  explicit ScriptError(std::string message, std::string hint = {})
      : ScriptError(Fault::runtime, std::move(message), std::move(hint)) {}
  ScriptError(Fault cause, std::string message, std::string hint = {})
      : diagnostic(error("script-runtime", {}, std::move(message), std::move(hint))), kind(cause) {}

  // One that a script cannot catch.
  static ScriptError fatal(std::string code, std::string message, std::string hint = {}) {
    ScriptError fault(std::move(message), std::move(hint));
    fault.diagnostic.code = std::move(code);
    return fault;
  }
  static ScriptError limit(std::string message, std::string hint = {}) {
    return fatal("limit", std::move(message), std::move(hint));
  }

  bool is_catchable() const { return diagnostic.code == "script-runtime"; }
  const char* what() const noexcept override { return diagnostic.message.c_str(); }

  Diagnostic diagnostic;
  Fault kind;
  bool is_thrown_value = false;  // From `throw`; the machine holds the value.
};

}  // namespace sinew::script
