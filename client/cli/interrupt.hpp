#pragma once

#include <atomic>
#include <stop_token>
#include <thread>

#include "server/os/process.hpp"

namespace sinew::cli {

// Turns Ctrl-C and SIGTERM into a stop request, so that work can clean up after itself. Make it before other threads.
class Interrupt {
 public:
  Interrupt() {
    os::hold_stop_signals();
    m_waiter = std::thread([this] {
      m_signal = os::wait_for_stop();
      m_source.request_stop();
    });
  }
  ~Interrupt() {
    os::request_stop();
    m_waiter.join();
  }
  Interrupt(const Interrupt&) = delete;
  Interrupt& operator=(const Interrupt&) = delete;

  std::stop_token token() const { return m_source.get_token(); }
  bool has_happened() const { return m_source.stop_requested(); }

  // As a shell reports a program that the signal killed.
  int exit_status() const { return 128 + m_signal; }

 private:
  std::stop_source m_source;
  std::atomic<int> m_signal = 0;
  std::thread m_waiter;
};

}  // namespace sinew::cli
