#include "server/rpc/playback_session.hpp"

#include <algorithm>

#include "server/build/messages.hpp"
#include "server/project/surroundings.hpp"
#include "server/rpc/graph_messages.hpp"
#include "server/rpc/playback_messages.hpp"
#include "worker/base/cancellation.hpp"
#include "worker/jobs/playback_loader.hpp"
#include "worker/scenario/names.hpp"

namespace sinew::rpc {

absl::Status PlaybackSession::check(const v1::PlayRequest& request) const {
  constexpr uint32_t k_most_updates = 10'000;
  if (!request.has_open() && m_casting.controller.empty())
    return absl::FailedPreconditionError("the first request must open a controller");
  if (request.has_open() &&
      (resolve_path("", request.open().controller()).value_or("").empty() || !resolve_path("", request.open().model())))
    return absl::InvalidArgumentError("the controller and the model must lie within the project");
  if (request.updates() > k_most_updates) return absl::InvalidArgumentError("a request may have 10000 updates");
  if (!(request.seconds() >= 0 && request.seconds() <= runtime::Animator::k_longest_update))
    return absl::InvalidArgumentError("an update lasts from 0 to 3600 seconds");
  return absl::OkStatus();
}

void PlaybackSession::load(v1::PlayResponse& response) {
  build::RecordingSources sources(m_index, m_stop);
  project::GuidIndex guids(m_root);
  project::ProjectSurroundings surroundings(guids, sources);
  Diagnostics diagnostics;
  const jobs::Context context{sources, diagnostics, m_stop};
  try {
    std::shared_ptr<const runtime::Program> program = jobs::PlaybackLoader(surroundings, context).program(m_casting);
    if (m_simulation) {
      m_simulation->reload(std::move(program));
    } else {
      m_simulation =
          std::make_unique<scenario::Simulation>(std::move(program), runtime::AnimatorSettings{.seed = m_seed});
    }
    fill(*response.mutable_outline(), m_simulation->program());
    if (m_has_graph) fill(*response.mutable_outline()->mutable_graph(), m_simulation->program().graph);
  } catch (const InputError& fault) {
    diagnostics.push_back(fault.diagnostic());
  }
  add_excerpts(diagnostics, sources);
  m_inputs = sources.inputs();
  for (const Diagnostic& diagnostic : diagnostics) *response.add_diagnostics() = build::to_message(diagnostic);
}

void PlaybackSession::obey(const v1::Command& command) {
  runtime::Animator& animator = m_simulation->animator;
  const runtime::Program& program = animator.program();
  if (const v1::Command::Set& set = command.parameter(); command.has_parameter())
    animator.set(scenario::settable_parameter(program, set.name(), set.value()), set.value());
  if (const v1::Command::Set& set = command.layer_weight(); command.has_layer_weight())
    animator.set_layer_weight(scenario::layer_named(program, set.name()),
                              static_cast<float>(std::clamp(set.value(), 0.0, 1.0)));
  if (const v1::Command::Go& go = command.play(); command.has_play()) {
    const bool is_numbered = go.has_index() && go.index() < program.states.size();
    animator.play({is_numbered ? go.index() : scenario::state_named(program, go.state()), go.seconds(), go.offset()});
  }
}

absl::Status PlaybackSession::answer(const v1::PlayRequest& request, v1::PlayResponse& response) {
  constexpr int k_most_happenings = 1000;
  constexpr int k_most_faults = 20;
  if (absl::Status fault = check(request); !fault.ok()) return fault;
  if (const v1::PlayRequest::Open& open = request.open(); request.has_open()) {
    m_casting = {*resolve_path("", open.controller()), *resolve_path("", open.model()), open.override_name()};
    m_seed = open.seed();
    m_has_graph = open.with_graph();
    m_simulation.reset();
  }
  if (request.has_open() ||
      !std::ranges::all_of(m_inputs, [&](build::Observation& seen) { return m_index.is_current(seen); }))
    load(response);
  if (!m_simulation) return absl::OkStatus();

  for (const v1::Command& command : request.commands()) {
    try {
      obey(command);
    } catch (const InputError& fault) {
      *response.add_diagnostics() = build::to_message(fault.diagnostic());
      if (response.diagnostics_size() >= k_most_faults) break;
    }
  }
  v1::Frame& frame = *response.mutable_frame();
  for (uint32_t update = 0; update < request.updates(); ++update) {
    throw_if_cancelled(m_stop);
    m_simulation->step(request.seconds());
    for (const scenario::Happening& happening : m_simulation->latest) {
      if (frame.happenings_size() < k_most_happenings)
        fill(*frame.add_happenings(), m_simulation->program(), happening);
    }
  }
  fill(frame, *m_simulation);
  if (request.with_pose()) add_pose(frame, m_simulation->animator);
  if (request.has_motion_of()) add_motions(frame, m_simulation->animator.status(), request.motion_of());
  return absl::OkStatus();
}

}  // namespace sinew::rpc
