#pragma once

#include <functional>

#include "worker/base/cancellation.hpp"
#include "worker/jobs/mutex.hpp"

namespace sinew::jobs {

// Lets only so many threads into something at once. Thread-safe.
class Gate {
 public:
  explicit Gate(size_t places) : m_free(places) {}

  class Pass {
   public:
    // Throws Cancelled if it is no longer wanted while it waits.
    Pass(Gate& gate, const std::function<bool()>& is_cancelled) : m_gate(gate) {
      const Lock lock(gate.m_mutex);
      while (gate.m_free == 0) {
        if (is_cancelled()) throw Cancelled();
        gate.m_has_room.wait(gate.m_mutex, absl::Milliseconds(100));
      }
      --gate.m_free;
    }

    ~Pass() {
      const Lock lock(m_gate.m_mutex);
      ++m_gate.m_free;
      m_gate.m_has_room.wake_one();
    }

    Pass(const Pass&) = delete;
    Pass& operator=(const Pass&) = delete;

   private:
    Gate& m_gate;
  };

 private:
  Mutex m_mutex;
  Signal m_has_room;
  size_t m_free ABSL_GUARDED_BY(m_mutex);
};

}  // namespace sinew::jobs
