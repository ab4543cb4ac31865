#pragma once

#include "server/build/outcome.hpp"
#include "server/build/present_inputs.hpp"
#include "server/remote/connection.hpp"

namespace sinew::build {

// Runs jobs on a team server. Thread-safe.
//
// A server that has answered once is waited for while it restarts. One that is given up on fails every later job at
// once, with the same error. Everything here throws that as an InputError, and Cancelled.
class RemoteBuilder {
 public:
  explicit RemoteBuilder(const remote::Endpoint& endpoint) : m_connection(endpoint) {}

  const std::string& name() const { return m_connection.name(); }

  // With a result whose inputs are all as they are now. Nothing if the job must run here: it reads a file that is
  // hidden, which no server is given, or one that cannot be read.
  std::optional<v1::RunResponse> run(v1::JobSpec spec, PresentInputs& present, FileIndex& files,
                                     const std::stop_token& stop);

  // Unchecked. Nothing if the server has lost it.
  std::optional<cache::Blob> fetch(const Digest& digest, uint64_t size, const std::stop_token& stop);
  void doubt(const Digest& digest);

  [[noreturn]] void fail(const std::string& problem) const;

 private:
  absl::Status persist(const std::function<absl::Status()>& call, const std::stop_token& stop);
  void upload(const v1::JobSpec& spec, const v1::RunResponse& response, PresentInputs& present, FileIndex& files,
              const std::stop_token& stop);

  remote::Connection m_connection;
  std::atomic<bool> m_has_answered = false;
  Mutex m_mutex;
  absl::Status m_last_straw ABSL_GUARDED_BY(m_mutex);
};

}  // namespace sinew::build
