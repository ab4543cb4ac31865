#pragma once

#include <absl/status/statusor.h>

#include <chrono>
#include <memory>
#include <optional>
#include <string>

namespace sinew::queue {

// A NATS JetStream work queue of job keys. Each version of Sinew has a stream of its own, so a worker never meets
// another version's job. Used by one thread at a time.
//
// It only says which jobs to look at. The server's database is the record, so a message may be lost or come twice.
class JobQueue {
 public:
  class Message {
   public:
    explicit Message(void* message);
    std::string key() const;
    void keep();  // Puts off its next delivery.
    void acknowledge();

   private:
    std::unique_ptr<void, void (*)(void*)> m_message;
  };

  explicit JobQueue(std::string url);
  ~JobQueue();
  JobQueue(const JobQueue&) = delete;
  JobQueue& operator=(const JobQueue&) = delete;

  // Each call connects if need be, and a fault drops the connection. No status holds the URL, which may hold a
  // password.

  // Makes the stream if it is not there. Returns how many messages it holds.
  absl::StatusOr<uint64_t> open_stream(std::chrono::milliseconds lease);
  absl::Status publish(std::string_view key);

  // Nothing if none comes in time. It must go before the next call.
  absl::StatusOr<std::optional<Message>> take(std::chrono::milliseconds wait);

 private:
  struct Link;
  absl::Status connect();
  absl::Status check(int code);

  std::string m_url;
  std::string m_stream;
  std::unique_ptr<Link> m_link;
};

}  // namespace sinew::queue
