#pragma once

#include <absl/base/thread_annotations.h>
#include <absl/synchronization/mutex.h>

#if defined(__SANITIZE_THREAD__)
#include <sanitizer/tsan_interface.h>
#endif

namespace sinew {

// Abseil's mutex, which the compiler checks against ABSL_GUARDED_BY. The packaged library is not built for
// ThreadSanitizer, so this class tells the sanitizer about the ordering that it cannot see.
class ABSL_LOCKABLE Mutex {
 public:
  void lock() ABSL_EXCLUSIVE_LOCK_FUNCTION() {
    m_mutex.Lock();
    announce_acquire();
  }

  void unlock() ABSL_UNLOCK_FUNCTION() {
    announce_release();
    m_mutex.Unlock();
  }

 private:
  friend class Signal;

#if defined(__SANITIZE_THREAD__)
  void announce_acquire() { __tsan_acquire(this); }
  void announce_release() { __tsan_release(this); }
#else
  static void announce_acquire() {}
  static void announce_release() {}
#endif

  absl::Mutex m_mutex;
};

class ABSL_SCOPED_LOCKABLE Lock {
 public:
  explicit Lock(Mutex& mutex) ABSL_EXCLUSIVE_LOCK_FUNCTION(mutex) : m_mutex(mutex) { m_mutex.lock(); }
  ~Lock() ABSL_UNLOCK_FUNCTION() { m_mutex.unlock(); }
  Lock(const Lock&) = delete;
  Lock& operator=(const Lock&) = delete;

 private:
  Mutex& m_mutex;
};

// A condition variable.
class Signal {
 public:
  // May return early, so call it in a loop.
  void wait(Mutex& mutex, absl::Duration longest = absl::InfiniteDuration()) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex) {
    mutex.announce_release();
    m_condition.WaitWithTimeout(&mutex.m_mutex, longest);
    mutex.announce_acquire();
  }

  void wake_one() { m_condition.Signal(); }
  void wake_all() { m_condition.SignalAll(); }

 private:
  absl::CondVar m_condition;
};

}  // namespace sinew
