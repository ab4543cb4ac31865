#include "client/cli/json_output.hpp"

#include "client/cli/json_line.hpp"
#include "client/cli/test_report.hpp"
#include "server/build/messages.hpp"

namespace sinew::cli {
namespace {

using Report = v1::SourceReport;

Json strings(const google::protobuf::RepeatedPtrField<std::string>& list) {
  return std::vector<std::string>(list.begin(), list.end());
}

Json with_counts(Json object, const v1::JobCounts& jobs) {
  object.update({{"built", jobs.built()}, {"cached", jobs.cached()}, {"failed", jobs.failed()}});
  return object;
}

const char* state_name(Report::State state) {
  switch (state) {
    case Report::STATE_BUILT: return "built";
    case Report::STATE_FAILED: return "failed";
    case Report::STATE_REMOVED: return "removed";
    default: return "cached";
  }
}

Json to_json(const v1::Diagnostic& message, const std::string& source) {
  Json object = {{"type", "diagnostic"},
                 {"source", source},
                 {"severity", to_string(build::from_message(message).severity)},
                 {"code", message.code()},
                 {"file", message.file()},
                 {"line", message.line()},
                 {"column", message.column()},
                 {"message", message.message()},
                 {"hint", message.hint()}};
  if (message.has_offset()) object["offset"] = message.offset();
  return object;
}

template <typename Clips>
Json to_json(const Clips& clips) {
  Json list = Json::array();
  for (const v1::ClipReport& clip : clips) {
    list.push_back(
        {{"name", clip.name()},
         {"artifact", clip.artifact()},
         {"frames", clip.frames()},
         {"duration", clip.duration()},
         {"additive", clip.additive()},
         {"root_motion", clip.root_motion()},
         {"cycle_displacement", std::vector(clip.cycle_displacement().begin(), clip.cycle_displacement().end())},
         {"cycle_degrees", clip.cycle_degrees()},
         {"joint_error_mm", clip.joint_error_mm()},
         {"foot_slide_mm", clip.foot_slide_mm()},
         {"loop_seam_mm", clip.loop_seam_mm()}});
  }
  return list;
}

void add_report(const Report& report, std::vector<Json>& lines) {
  const std::string& source = report.source();
  Json paths = Json::array();
  for (const v1::Artifact& artifact : report.artifacts()) paths.push_back(artifact.path());
  lines.push_back({{"type", "source"},
                   {"source", source},
                   {"state", state_name(report.state())},
                   {"artifacts", std::move(paths)},
                   {"reasons", strings(report.reasons())},
                   {"seconds", report.seconds()},
                   {"clips", to_json(report.clips())}});
  for (const v1::Diagnostic& message : report.diagnostics()) lines.push_back(to_json(message, source));
  for (const v1::ScenarioReport& scenario : report.scenarios()) {
    lines.push_back({{"type", "test"},
                     {"source", source},
                     {"name", scenario.name()},
                     {"line", scenario.line()},
                     {"passed", !scenario.has_failure()}});
  }
  for (const std::string& path : report.removed())
    lines.push_back({{"type", "removed"}, {"source", source}, {"path", path}});
  if (report.state() == Report::STATE_FAILED) return;
  for (const v1::Artifact& artifact : report.artifacts()) {
    lines.push_back({{"type", "artifact"},
                     {"source", source},
                     {"path", artifact.path()},
                     {"guid", artifact.guid()},
                     {"digest", artifact.digest()},
                     {"size", artifact.size()},
                     {"written", artifact.written()}});
  }
}

}  // namespace

std::string json_lines(const v1::Event& event) {
  std::vector<Json> lines;
  if (event.has_snapshot_start()) lines.push_back({{"type", "snapshot_start"}});
  if (event.has_snapshot_end()) lines.push_back({{"type", "snapshot_end"}});
  if (event.has_report()) add_report(event.report(), lines);
  if (event.has_summary()) {
    lines.push_back(with_counts({{"type", "summary"}}, event.summary().jobs()));
    lines.back().update(
        {{"failing_sources", event.summary().failing_sources()}, {"seconds", event.summary().seconds()}});
  }
  if (!lines.empty() && !event.cursor().empty()) lines.back()["cursor"] = event.cursor();
  std::string text;
  for (const Json& object : lines) text += json_line(object);
  return text;
}

std::string diagnostic_json(const v1::Diagnostic& message) { return json_line(to_json(message, message.file())); }

std::string coverage_json(const v1::Coverage& coverage) {
  Json object = {{"type", "coverage"}, {"controller", coverage.controller()}};
  for (const bool of_states : {true, false}) {
    const auto [count, total] = reached(coverage, of_states);
    Json missed = Json::array();
    for (const v1::Coverage::Gap& gap : coverage.gaps()) {
      if (gap.is_state() == of_states)
        missed.push_back({{"name", gap.name()}, {"file", gap.file()}, {"line", gap.line()}});
    }
    object[of_states ? "states" : "transitions"] = {
        {"reached", count}, {"total", total}, {"missed", std::move(missed)}};
  }
  return json_line(object);
}

std::string test_summary_json(size_t passed, size_t failed, double seconds) {
  return json_line({{"type", "test_summary"}, {"passed", passed}, {"failed", failed}, {"seconds", seconds}});
}

std::string clips_json(const std::vector<v1::ClipReport>& clips) { return json_line({{"clips", to_json(clips)}}); }

std::string status_json(const v1::Status* status, const std::string& address, const std::string& log) {
  if (status == nullptr) return json_line({{"running", false}, {"address", address}});
  return json_line({{"running", true},
                    {"address", address},
                    {"log", log},
                    {"version", status->version()},
                    {"process_id", status->process_id()},
                    {"root", status->root()},
                    {"output_folder", status->output_folder()},
                    {"watching", status->watching() == v1::Status::WATCHING_POLLING ? "polling" : "events"},
                    {"worker_threads", status->worker_threads()},
                    {"subscribers", status->subscribers()},
                    {"sources", status->sources()},
                    {"failing_sources", status->failing_sources()},
                    {"busy_sources", status->busy_sources()},
                    {"jobs", with_counts({{"dropped", status->dropped_jobs()}}, status->jobs())},
                    {"cache_bytes", status->cache_bytes()},
                    {"cache_limit_bytes", status->cache_limit_bytes()}});
}

std::string explanation_json(const v1::Explanation& explanation) {
  return json_line({{"source", explanation.source()},
                    {"time", explanation.time()},
                    {"cached", explanation.was_cached()},
                    {"failed", explanation.failed()},
                    {"reasons", strings(explanation.reasons())},
                    {"inputs", strings(explanation.inputs())},
                    {"missing_inputs", strings(explanation.missing_inputs())},
                    {"outputs", strings(explanation.outputs())},
                    {"keys", strings(explanation.keys())}});
}

}  // namespace sinew::cli
