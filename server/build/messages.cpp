#include "server/build/messages.hpp"

#include <cmath>

#include "worker/base/text.hpp"

namespace sinew::build {
namespace {

void fill(v1::Field& message, const controller::Field& field) {
  message.set_kind(static_cast<uint32_t>(field.kind));
  message.set_key(field.key);
  message.set_text(field.text);
  for (const controller::Field& child : field.children) fill(*message.add_children(), child);
}

controller::Field to_field(const v1::Field& message) {
  controller::Field field{
      .kind = static_cast<controller::Field::Kind>(message.kind()), .key = message.key(), .text = message.text()};
  for (const v1::Field& child : message.children()) field.children.push_back(to_field(child));
  return field;
}

}  // namespace

v1::Requirement to_message(const jobs::Requirement& requirement) {
  v1::Requirement message;
  message.set_model(requirement.model);
  message.set_stem(requirement.stem);
  fill(*message.mutable_options(), requirement.options);
  message.set_file(requirement.origin.file);
  message.set_line(requirement.origin.line);
  message.set_column(requirement.origin.column);
  return message;
}

jobs::Requirement from_message(const v1::Requirement& message) {
  return {
      message.model(), message.stem(), to_field(message.options()), {message.file(), message.line(), message.column()}};
}

v1::Diagnostic to_message(const Diagnostic& diagnostic) {
  v1::Diagnostic message;
  switch (diagnostic.severity) {
    case Severity::error: message.set_severity(v1::SEVERITY_ERROR); break;
    case Severity::warning: message.set_severity(v1::SEVERITY_WARNING); break;
    case Severity::note: message.set_severity(v1::SEVERITY_NOTE); break;
  }
  message.set_code(diagnostic.code);
  message.set_file(valid_utf8(diagnostic.location.file));
  message.set_line(diagnostic.location.line);
  message.set_column(diagnostic.location.column);
  if (diagnostic.location.offset) message.set_offset(*diagnostic.location.offset);
  message.set_message(valid_utf8(diagnostic.message));
  message.set_hint(valid_utf8(diagnostic.hint));
  message.set_excerpt(valid_utf8(diagnostic.excerpt));
  message.set_excerpt_column(diagnostic.excerpt_column);
  return message;
}

v1::ClipReport to_message(const jobs::ClipReport& clip) {
  const auto rounded = [](double value, double units) { return std::round(value * units) / units + 0.0; };
  v1::ClipReport message;
  message.set_name(valid_utf8(clip.name));
  message.set_artifact(valid_utf8(clip.artifact));
  message.set_frames(static_cast<uint32_t>(clip.frames));
  message.set_duration(rounded(clip.duration, 1e6));
  message.set_additive(clip.is_additive);
  message.set_root_motion(clip.has_root_motion);
  for (int c = 0; c < 3; ++c) message.add_cycle_displacement(rounded(clip.cycle.displacement[c], 1e5));
  message.set_cycle_degrees(rounded(clip.cycle.degrees, 1e3));
  message.set_joint_error_mm(rounded(clip.joint_error, 1e3));
  message.set_foot_slide_mm(rounded(clip.foot_slide, 1e3));
  message.set_loop_seam_mm(rounded(clip.loop_seam, 1e3));
  return message;
}

v1::ScenarioReport to_message(const scenario::Verdict& verdict) {
  v1::ScenarioReport message;
  message.set_name(valid_utf8(verdict.name));
  message.set_line(verdict.origin.line);
  if (verdict.failure) *message.mutable_failure() = to_message(*verdict.failure);
  return message;
}

v1::Coverage to_message(const scenario::Coverage& coverage) {
  v1::Coverage message;
  message.set_controller(valid_utf8(coverage.controller));
  message.set_states(coverage.states);
  message.set_transitions(coverage.transitions);
  for (const scenario::Coverage::Gap& own : coverage.gaps) {
    v1::Coverage::Gap& gap = *message.add_gaps();
    gap.set_is_state(own.is_state);
    gap.set_index(own.index);
    gap.set_name(valid_utf8(own.name));
    gap.set_file(valid_utf8(own.origin.file));
    gap.set_line(own.origin.line);
  }
  return message;
}

Diagnostic from_message(const v1::Diagnostic& message) {
  Diagnostic diagnostic{Severity::note,          message.code(), {message.file(), message.line(), message.column()},
                        message.message(),       message.hint(), message.excerpt(),
                        message.excerpt_column()};
  if (message.severity() == v1::SEVERITY_ERROR) diagnostic.severity = Severity::error;
  if (message.severity() == v1::SEVERITY_WARNING) diagnostic.severity = Severity::warning;
  if (message.has_offset()) diagnostic.location.offset = message.offset();
  return diagnostic;
}

}  // namespace sinew::build
