#include "server/preview/session.hpp"

#include <algorithm>
#include <cmath>

#include "server/preview/staging.hpp"
#include "server/project/surroundings.hpp"
#include "worker/jobs/playback_loader.hpp"

namespace sinew::preview {

absl::Status Session::answer(const inspector::PreviewRequest& request, inspector::PreviewResponse& response) {
  if (!request.has_open() && !m_duration) return absl::FailedPreconditionError("the first request must open a clip");
  if (std::isnan(request.time())) return absl::InvalidArgumentError("the time must be a number");
  if (const std::string& source = request.open().source(); request.has_open()) {
    if (source.empty() || resolve_path("", source) != source)
      return absl::InvalidArgumentError("the source must lie within the project");
    std::tie(m_source, m_result) = stage(m_engine, request.open(), *response.mutable_sheet(), m_stop);
    m_duration = response.sheet().duration();
  }
  const double time = std::clamp(request.time(), 0.0, *m_duration);
  if (m_source) m_source(time, *response.mutable_source());
  if (m_result) m_result(time, *response.mutable_result());
  return absl::OkStatus();
}

inspector::Figure read_figure(build::Engine& engine, const std::string& model, const std::stop_token& stop) {
  if (resolve_path("", model) != model) throw InputError("outside-project", {model}, "this is not in the project");
  build::RecordingSources sources(engine.files(), stop);
  project::GuidIndex guids(engine.root());
  project::ProjectSurroundings surroundings(guids, sources);
  Diagnostics of_its_build;
  const jobs::Context context{sources, of_its_build, stop};
  const jobs::Options options = jobs::rig_options(surroundings, model);
  jobs::Asset asset(context, model, options, {.appearance = true});
  inspector::Figure figure;
  fill(figure, asset, options);
  return figure;
}

}  // namespace sinew::preview
