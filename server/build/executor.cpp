#include "server/build/executor.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <system_error>

#include "server/build/history.hpp"
#include "server/build/messages.hpp"
#include "server/project/layout.hpp"
#include "worker/base/cancellation.hpp"
#include "worker/base/path.hpp"
#include "worker/base/text.hpp"

namespace sinew::build {
namespace {

class BlobCollector final : public jobs::Artifacts {
 public:
  ByteSink& open(const std::string& name) override {
    close();
    names.push_back(name);
    return m_writer.emplace();
  }

  void report(const jobs::ClipReport& clip) override { clips.push_back(to_message(clip)); }

  void close() {
    if (m_writer) blobs.push_back(m_writer->finish());
    m_writer.reset();
  }

  std::vector<std::string> names;
  std::vector<cache::Blob> blobs;
  std::vector<v1::ClipReport> clips;

 private:
  std::optional<cache::BlobWriter> m_writer;
};

std::string digest_bytes(const Observation& seen) { return seen.digest ? std::string(seen.digest->bytes()) : ""; }

struct Resolved {
  v1::JobResult result;
  std::vector<Observation> inputs;
  std::vector<cache::Blob> blobs;  // One an artifact, if the job ran.
  bool has_run = false;
};

class Execution {
 public:
  Execution(const Assignment& assignment, const ExecutionContext& context, const std::stop_token& stop,
            Outcome& outcome)
      : m_assignment(assignment), m_context(context), m_stop(stop), m_outcome(outcome) {}

  void run() {
    const std::vector<project::Target>& targets = m_assignment.targets;
    for (auto target = targets.begin(); target != targets.end(); ++target) {
      if (std::ranges::find(targets.begin(), target, target->job, &project::Target::job) == target) finish(target->job);
    }
    if (has_errors(m_outcome.diagnostics)) m_outcome.outputs.clear();
    if (m_context.mode == Mode::write)
      record_history(m_assignment, m_context.root, m_findings, m_context.cache, m_outcome);
  }

 private:
  void finish(const jobs::Job& job) {
    const Digest key = Digest::of(job.identity());
    std::optional<Resolved> resolved = look_up(key);
    if (!resolved || !stage_all(job, *resolved)) {
      resolved = compute(job, key);
      stage_all(job, *resolved);
    }

    Diagnostics diagnostics;
    for (const v1::Diagnostic& message : resolved->result.diagnostics()) diagnostics.push_back(from_message(message));
    v1::JobCounts& counts = m_outcome.jobs;
    if (has_errors(diagnostics)) {
      counts.set_failed(counts.failed() + 1);
    } else if (resolved->has_run) {
      counts.set_built(counts.built() + 1);
    } else {
      counts.set_cached(counts.cached() + 1);
    }
    m_outcome.clips.insert(m_outcome.clips.end(), resolved->result.clips().begin(), resolved->result.clips().end());
    m_findings.has_run_job |= resolved->has_run;
    for (Diagnostic& diagnostic : diagnostics) {
      if (std::ranges::count(m_outcome.diagnostics, diagnostic) == 0)
        m_outcome.diagnostics.push_back(std::move(diagnostic));
    }
    for (Observation& input : resolved->inputs) add_input(std::move(input));
  }

  void add_input(Observation input) {
    const auto earlier = std::ranges::find(m_outcome.inputs, input.path, &Observation::path);
    if (earlier != m_outcome.inputs.end()) {
      m_outcome.is_torn |= earlier->stamp != input.stamp || earlier->digest != input.digest;
      return;
    }
    const std::string path = join_path(m_context.root, input.path);
    m_outcome.has_unwatched_input |= os::real_path(path) != path || project::is_ignored(m_context.root, input.path);
    m_outcome.inputs.push_back(std::move(input));
  }

  std::optional<Resolved> look_up(const Digest& key) {
    std::map<std::string, Observation> seen;
    const auto digest_of = [&](const std::string& path) -> std::optional<std::string> {
      throw_if_cancelled(m_stop);
      if (resolve_path("", path) != path) return std::nullopt;
      if (!seen.contains(path)) seen[path] = m_context.index.observe(path);
      return seen[path].is_unreadable() ? std::nullopt : std::optional(digest_bytes(seen[path]));
    };
    std::optional<v1::JobResult> result = m_context.cache.find(key, digest_of);
    if (!result) return std::nullopt;
    Resolved resolved{std::move(*result)};
    for (const v1::Input& input : resolved.result.inputs()) resolved.inputs.push_back(seen[input.path()]);
    return resolved;
  }

  Resolved compute(const jobs::Job& job, const Digest& key) {
    RecordingSources sources(m_context.index, m_stop);
    BlobCollector artifacts;
    const Diagnostics diagnostics = jobs::run(job, sources, artifacts, m_stop);
    throw_if_cancelled(m_stop);
    artifacts.close();

    Resolved resolved{.inputs = sources.inputs(), .has_run = true};
    if (!has_errors(diagnostics)) {
      resolved.blobs = std::move(artifacts.blobs);
      resolved.result.mutable_clips()->Assign(artifacts.clips.begin(), artifacts.clips.end());
    }
    for (size_t i = 0; i < resolved.blobs.size(); ++i) {
      v1::StoredArtifact& artifact = *resolved.result.add_artifacts();
      artifact.set_name(artifacts.names[i]);
      artifact.set_digest(std::string(resolved.blobs[i].digest.bytes()));
      artifact.set_size(resolved.blobs[i].size);
    }
    for (const Diagnostic& diagnostic : diagnostics) *resolved.result.add_diagnostics() = to_message(diagnostic);
    for (const Observation& input : resolved.inputs) *resolved.result.add_inputs() = to_message(input);
    m_outcome.is_torn |= sources.is_torn();
    if (sources.is_repeatable()) m_context.cache.store(key, resolved.result, resolved.blobs);
    return resolved;
  }

  // For every target of this job. False, with nothing added, if the cache cannot give an artifact.
  bool stage_all(const jobs::Job& job, const Resolved& resolved) {
    std::vector<Output> outputs;
    for (const project::Target& target : m_assignment.targets) {
      for (int i = 0; target.job == job && i < resolved.result.artifacts_size(); ++i) {
        const v1::StoredArtifact& artifact = resolved.result.artifacts(i);
        const std::optional<Digest> digest = Digest::from_bytes(artifact.digest());
        if (!digest || artifact.name().find('/') != std::string::npos) return false;
        Output& output =
            outputs.emplace_back(Output{join_path(target.folder, artifact.name()), *digest, artifact.size()});
        if (!stage(output, resolved.has_run ? &resolved.blobs[i] : nullptr)) return false;
      }
    }
    std::ranges::move(outputs, std::back_inserter(m_outcome.outputs));
    return true;
  }

  bool stage(Output& output, const cache::Blob* blob) {
    throw_if_cancelled(m_stop);
    const Observation on_disk = m_context.index.observe(join_path(m_assignment.output_folder, output.name));
    if (on_disk.digest == output.digest || m_context.mode == Mode::check) return true;
    (on_disk.stamp ? m_findings.has_other_output : m_findings.lacks_output) = true;

    os::make_folders(m_assignment.output_folder);
    output.staged = std::make_unique<os::StagedFile>(m_assignment.output_folder);
    if (blob != nullptr) {
      blob->unpack(*output.staged);
    } else if (!m_context.cache.read_blob(output.digest, *output.staged).ok()) {
      return false;
    }
    output.staged->close();
    return true;
  }

  const Assignment& m_assignment;
  const ExecutionContext& m_context;
  const std::stop_token& m_stop;
  Outcome& m_outcome;
  Findings m_findings;
};

}  // namespace

Outcome execute(const Assignment& assignment, const ExecutionContext& context, const std::stop_token& stop) {
  const auto start = std::chrono::steady_clock::now();
  const std::string& source = assignment.source;
  const Observation before{source, context.index.stamp_of(source)};
  Outcome outcome;
  const auto fail = [&](std::string code, std::string message, std::string hint = {}) {
    outcome = {.inputs = {before}};
    outcome.diagnostics.push_back(error(std::move(code), {source}, std::move(message), std::move(hint)));
    outcome.jobs.set_failed(1);
  };
  try {
    throw_if_cancelled(stop);
    if (source != printable(source) || source.find('\\') != std::string::npos) {
      fail("source-name", "the path is not UTF-8, or holds a control character or a backslash", "rename the file");
    } else {
      Execution(assignment, context, stop, outcome).run();
    }
  } catch (const Cancelled&) {
    throw;
  } catch (const std::system_error& fault) {
    fail("output-unwritable", fault.what());
  } catch (const std::bad_alloc&) {
    fail("limit", "there is not enough memory to build this");
  } catch (const std::exception& fault) {
    fail("internal", fault.what(), "this is a fault in Sinew; please report it with the source");
  }
  outcome.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  return outcome;
}

}  // namespace sinew::build
