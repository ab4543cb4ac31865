#include "server/shared/metrics.hpp"

#include <prometheus/text_serializer.h>

namespace sinew::shared {

using prometheus::BuildCounter;
using prometheus::BuildGauge;

Metrics::Metrics()
    : calls(BuildCounter().Name("sinew_calls_total").Help("Calls that have ended").Register(m_registry)),
      call_seconds(
          prometheus::BuildHistogram().Name("sinew_call_seconds").Help("How long calls took").Register(m_registry)),
      look_ups(BuildCounter().Name("sinew_look_ups_total").Help("Keys that were looked up").Register(m_registry)),
      blob_bytes(BuildCounter().Name("sinew_blob_bytes_total").Help("Compressed bytes moved").Register(m_registry)),
      jobs(BuildCounter().Name("sinew_jobs_total").Help("Jobs of remote builds").Register(m_registry)),
      hits(look_ups.Add({{"outcome", "hit"}})),
      misses(look_ups.Add({{"outcome", "miss"}})),
      bytes_in(blob_bytes.Add({{"direction", "in"}})),
      bytes_out(blob_bytes.Add({{"direction", "out"}})),
      quarantined(BuildCounter()
                      .Name("sinew_quarantined_total")
                      .Help("Keys whose results disagreed")
                      .Register(m_registry)
                      .Add({})),
      cache_bytes(BuildGauge().Name("sinew_cache_bytes").Help("The size of the cache").Register(m_registry).Add({})),
      jobs_under_way(BuildGauge()
                         .Name("sinew_jobs_under_way")
                         .Help("Jobs that are waiting or running")
                         .Register(m_registry)
                         .Add({})),
      workers(BuildGauge()
                  .Name("sinew_workers")
                  .Help("Workers that have been heard from lately")
                  .Register(m_registry)
                  .Add({})) {}

Metrics::Calls Metrics::calls_of(const std::string& method) {
  return {call_seconds.Add({{"method", method}},
                           prometheus::Histogram::BucketBoundaries{0.0001, 0.001, 0.01, 0.1, 1, 10, 100}),
          calls.Add({{"method", method}, {"code", "OK"}}), method};
}

void Metrics::count_fault(const Calls& own, const std::string& code) {
  calls.Add({{"method", own.method}, {"code", code}}).Increment();
}

std::string Metrics::text() const { return prometheus::TextSerializer().Serialize(m_registry.Collect()); }

}  // namespace sinew::shared
