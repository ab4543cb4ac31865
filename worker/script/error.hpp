#pragma once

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

// A fault while a script runs. Whoever throws it need not know where: the machine fills in the place.
class ScriptError : public std::exception {
 public:
  explicit ScriptError(std::string message, std::string hint = {})
      : diagnostic(error("script-runtime", {}, std::move(message), std::move(hint))) {}

  // Past a limit. A script cannot catch this.
  static ScriptError limit(std::string message, std::string hint = {}) {
    ScriptError fault(std::move(message), std::move(hint));
    fault.diagnostic.code = "limit";
    return fault;
  }

  bool is_catchable() const { return diagnostic.code != "limit"; }
  const char* what() const noexcept override { return diagnostic.message.c_str(); }

  Diagnostic diagnostic;
  bool is_thrown_value = false;  // From `throw`; the machine holds the value.
};

}  // namespace sinew::script
