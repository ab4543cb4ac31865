#pragma once

#include <exception>
#include <stop_token>

namespace sinew {

// Unwinds work whose result nobody wants any more.
class Cancelled : public std::exception {
 public:
  const char* what() const noexcept override { return "cancelled"; }
};

inline void throw_if_cancelled(const std::stop_token& stop) {
  if (stop.stop_requested()) throw Cancelled();
}

}  // namespace sinew
