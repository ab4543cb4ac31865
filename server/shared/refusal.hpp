#pragma once

#include <absl/status/status.h>

#include <stdexcept>

namespace sinew::shared {

// Ends a call with this status.
class Refusal : public std::runtime_error {
 public:
  Refusal(absl::StatusCode status, const std::string& message) : std::runtime_error(message), code(status) {}
  absl::StatusCode code;
};

using Code = absl::StatusCode;

}  // namespace sinew::shared
