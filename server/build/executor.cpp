#include "server/build/executor.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <system_error>

#include "server/build/guids.hpp"
#include "server/build/history.hpp"
#include "server/build/job_spec.hpp"
#include "server/build/messages.hpp"
#include "server/project/layout.hpp"
#include "server/project/surroundings.hpp"
#include "worker/base/cancellation.hpp"
#include "worker/base/path.hpp"
#include "worker/base/text.hpp"

namespace sinew::build {
namespace {

struct Resolved {
  v1::JobResult result;
  std::vector<Observation> inputs;
  std::vector<cache::Blob> blobs;  // Those that were fetched.
  bool has_run = false;
};

// Where an artifact's content comes from. False, perhaps after some was written, if it cannot be had.
using Supply = std::function<bool(const Output&, ByteSink&)>;

class Execution {
 public:
  Execution(const Assignment& assignment, const ExecutionContext& context, const std::stop_token& stop,
            Outcome& outcome)
      : m_assignment(assignment), m_context(context), m_stop(stop), m_outcome(outcome), m_guids(context.root) {}

  void run() {
    const std::vector<project::Target>& targets = m_assignment.targets;
    for (auto target = targets.begin(); target != targets.end(); ++target) {
      if (target->job.kind == jobs::JobKind::controller) {
        finish_script(*target);
      } else if (std::ranges::find(targets.begin(), target, target->job, &project::Target::job) == target) {
        Folders folders;
        for (const project::Target& other : targets) {
          if (other.job == target->job) folders.push_back(other.folder);
        }
        finish(target->job, folders);
      }
    }
    if (has_errors(m_outcome.diagnostics)) m_outcome.outputs.clear();
    if (m_context.mode == Mode::write)
      record_history(m_assignment, m_context.root, m_findings, m_context.cache, m_outcome);
  }

 private:
  using Folders = std::vector<std::string>;

  // A script's outputs refer to each other by GUID, so each folder has its own.
  void finish_script(const project::Target& target) {
    const v1::JobResult result = finish(target.job, {target.folder});
    for (const v1::Requirement& message : result.requirements()) {
      const jobs::Requirement requirement = from_message(message);
      const size_t earlier = m_outcome.diagnostics.size();
      finish(jobs::job_for(requirement), {target.folder});
      for (Diagnostic& diagnostic : std::span(m_outcome.diagnostics).subspan(earlier)) {
        diagnostic.hint += fmt::format("{}the clip is asked for at {}", diagnostic.hint.empty() ? "" : "; ",
                                       to_string(requirement.origin));
      }
    }
  }

  // As delivery will find or make it.
  std::string guid_of(const std::string& folder, const std::string& name) const {
    const std::string path = join_path(folder, name);
    try {
      if (std::optional<std::string> guid = read_guid(m_assignment.output_folder, path)) return std::move(*guid);
    } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): delivery meets the same fault, and reports it
    }
    return derive_guid(m_assignment.project_name, path);
  }

  v1::JobResult finish(const jobs::Job& job, const Folders& folders) {
    const Digest key = Digest::of(job.identity());
    const GuidOf guids = [&](const std::string& name) { return guid_of(folders.front(), name); };
    PresentInputs present(m_context.index, m_guids, guids, m_stop);
    std::optional<Resolved> resolved = from_own_cache(job, key, folders, present);
    if (!resolved && m_context.team.server) resolved = from_server(job, key, folders, present);
    if (!resolved && m_context.team.cache) resolved = from_shared_cache(job, key, folders, present);
    if (!resolved) resolved = compute(job, key, folders, guids);
    m_findings.keys.push_back(cache::result_key(key, resolved->result.inputs()).hex());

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
    for (const std::string& folder : folders) {
      for (const v1::ClipReport& clip : resolved->result.clips())
        m_outcome.clips.emplace_back(clip).set_artifact(join_path(folder, clip.artifact()));
    }
    std::ranges::copy(resolved->result.scenarios(), std::back_inserter(m_outcome.scenarios));
    std::ranges::copy(resolved->result.coverage(), std::back_inserter(m_outcome.coverage));
    for (const v1::Input& input : resolved->result.inputs())
      m_outcome.lacks_asset |= input.path().starts_with(k_asset_input);
    m_findings.has_run_job |= resolved->has_run;
    for (Diagnostic& diagnostic : diagnostics) {
      if (std::ranges::count(m_outcome.diagnostics, diagnostic) == 0)
        m_outcome.diagnostics.push_back(std::move(diagnostic));
    }
    for (Observation& input : resolved->inputs) add_input(std::move(input));
    return std::move(resolved->result);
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

  std::optional<Resolved> from_own_cache(const jobs::Job& job, const Digest& key, const Folders& folders,
                                         PresentInputs& present) {
    std::optional<v1::JobResult> result = m_context.cache.find(key, std::ref(present));
    const Supply supply = [&](const Output& output, ByteSink& sink) {
      return m_context.cache.read_blob(output.digest, sink).ok();
    };
    if (!result || !is_plausible(job, *result) || !stage_all(folders, *result, supply)) return std::nullopt;
    if (m_context.team.cache) m_context.team.cache->offer(key, cache::result_key(key, result->inputs()));
    return Resolved{*result, present.files_of(*result)};
  }

  // Fetches only what is not on disk, and checks that as it is staged.
  template <typename Remote>
  bool download(Remote& remote, const Folders& folders, Resolved& resolved, const auto&... stop) {
    return stage_all(folders, resolved.result, [&](const Output& output, ByteSink& sink) {
      const auto known = std::ranges::find(resolved.blobs, output.digest, &cache::Blob::digest);
      if (known != resolved.blobs.end()) return known->unpack_checked(&sink);
      std::optional<cache::Blob> blob = remote.fetch(output.digest, output.size, stop...);
      if (!blob) return false;
      if (resolved.blobs.emplace_back(std::move(*blob)).unpack_checked(&sink)) return true;
      remote.doubt(output.digest);
      return false;
    });
  }

  std::optional<Resolved> from_shared_cache(const jobs::Job& job, const Digest& key, const Folders& folders,
                                            PresentInputs& present) {
    // A script that has just been saved is quicker to run than to ask about.
    if (m_context.is_urgent && job.kind == jobs::JobKind::controller) return std::nullopt;
    remote::SharedCache& shared = *m_context.team.cache;
    std::optional<v1::JobResult> result = shared.find(key, std::ref(present));
    if (!result) return std::nullopt;
    if (!is_plausible(job, *result)) {
      shared.warn(fmt::format("gave files that {} cannot make, so it was built here", job.source));
      return std::nullopt;
    }
    Resolved resolved{*result, present.files_of(*result)};
    if (!download(shared, folders, resolved)) return std::nullopt;
    m_context.cache.store(key, resolved.result, resolved.blobs, shared.name());
    return resolved;
  }

  std::optional<Resolved> from_server(const jobs::Job& job, const Digest& key, const Folders& folders,
                                      PresentInputs& present) {
    RemoteBuilder& server = *m_context.team.server;
    v1::JobSpec spec = to_spec(job);
    spec.set_project_name(m_assignment.project_name);
    spec.set_folder(folders.front());
    for (int tries = 0; tries < 3; ++tries) {
      const std::optional<v1::RunResponse> response = server.run(spec, present, m_context.index, m_stop);
      if (!response) return std::nullopt;
      if (!is_plausible(job, response->result()))
        server.fail(fmt::format("gave files that {} cannot make", job.source));
      Resolved resolved{response->result(), present.files_of(response->result()), {}, !response->was_cached()};
      if (!download(server, folders, resolved, m_stop)) continue;
      if (response->is_repeatable()) m_context.cache.store(key, resolved.result, resolved.blobs, server.name());
      return resolved;
    }
    server.fail(fmt::format("keeps losing or damaging the artifacts of {}", job.source));
  }

  Resolved compute(const jobs::Job& job, const Digest& key, const Folders& folders, const GuidOf& guids) {
    std::optional<jobs::Gate::Pass> pass;
    if (!m_context.is_urgent) pass.emplace(m_context.processors, [&] { return m_stop.stop_requested(); });
    RecordingSources sources(m_context.index, m_stop);
    JobRun run = run_job(job, sources, guids, [&](const std::string& guid) { return m_guids.find(guid); });
    m_outcome.is_torn |= sources.is_torn();
    if (sources.is_repeatable) m_context.cache.store(key, run.result, run.blobs);
    stage_all(folders, run.result, [&](const Output& output, ByteSink& sink) {
      std::ranges::find(run.blobs, output.digest, &cache::Blob::digest)->unpack(sink);
      return true;
    });
    pass.reset();
    if (sources.is_repeatable && m_context.team.cache)
      m_context.team.cache->upload(key, run.result, std::move(run.blobs));
    return {std::move(run.result), sources.inputs(), {}, true};
  }

  // False, with nothing added, if an artifact cannot be had.
  bool stage_all(const Folders& folders, const v1::JobResult& result, const Supply& supply) {
    std::vector<Output> outputs;
    for (const std::string& folder : folders) {
      for (const v1::StoredArtifact& artifact : result.artifacts()) {
        outputs.push_back(
            {join_path(folder, artifact.name()), *Digest::from_bytes(artifact.digest()), artifact.size()});
        if (!stage(outputs.back(), supply)) return false;
      }
    }
    std::ranges::move(outputs, std::back_inserter(m_outcome.outputs));
    return true;
  }

  bool stage(Output& output, const Supply& supply) {
    throw_if_cancelled(m_stop);
    const Observation on_disk = m_context.index.observe(join_path(m_assignment.output_folder, output.name));
    if (on_disk.digest == output.digest || m_context.mode == Mode::check) return true;
    (on_disk.stamp ? m_findings.has_other_output : m_findings.lacks_output) = true;

    os::make_folders(m_assignment.output_folder);
    output.staged = std::make_unique<os::StagedFile>(m_assignment.output_folder);
    output.staged->reserve(output.size);
    if (!supply(output, *output.staged)) return false;
    output.staged->close();
    return true;
  }

  const Assignment& m_assignment;
  const ExecutionContext& m_context;
  const std::stop_token& m_stop;
  Outcome& m_outcome;
  Findings m_findings;
  project::GuidIndex m_guids;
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
  } catch (const InputError& fault) {
    fail({}, {});
    outcome.diagnostics = {fault.diagnostic()};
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
