#pragma once

#include <prometheus/counter.h>
#include <prometheus/gauge.h>
#include <prometheus/histogram.h>
#include <prometheus/registry.h>

namespace sinew::shared {

// docs/team-server.md lists them. Thread-safe.
class Metrics {
  prometheus::Registry m_registry;

 public:
  // Of one method.
  struct Calls {
    prometheus::Histogram& seconds;
    prometheus::Counter& succeeded;
    std::string method;
  };

  Metrics();

  Calls calls_of(const std::string& method);
  void count_fault(const Calls& calls, const std::string& code);
  std::string text() const;

  prometheus::Family<prometheus::Counter>& calls;
  prometheus::Family<prometheus::Histogram>& call_seconds;
  prometheus::Family<prometheus::Counter>& look_ups;
  prometheus::Family<prometheus::Counter>& blob_bytes;
  prometheus::Family<prometheus::Counter>& jobs;
  prometheus::Counter& hits;
  prometheus::Counter& misses;
  prometheus::Counter& bytes_in;
  prometheus::Counter& bytes_out;
  prometheus::Counter& quarantined;
  prometheus::Gauge& cache_bytes;
  prometheus::Gauge& jobs_under_way;
  prometheus::Gauge& workers;
};

}  // namespace sinew::shared
