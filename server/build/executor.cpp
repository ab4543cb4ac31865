#include "server/build/executor.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <system_error>

#include "server/build/guids.hpp"
#include "server/build/history.hpp"
#include "server/build/messages.hpp"
#include "server/project/layout.hpp"
#include "server/project/surroundings.hpp"
#include "worker/base/cancellation.hpp"
#include "worker/base/path.hpp"
#include "worker/base/text.hpp"

namespace sinew::build {
namespace {

constexpr std::string_view k_guid_input = "/guid/";
constexpr std::string_view k_asset_input = "/asset/";

class BlobCollector final : public jobs::Artifacts {
 public:
  BlobCollector(std::function<std::string(const std::string&)> find_guid, jobs::Surroundings& surroundings)
      : m_find_guid(std::move(find_guid)), m_surroundings(surroundings) {}

  ByteSink& open(const std::string& name) override {
    close();
    names.push_back(name);
    return m_writer.emplace();
  }

  void report(const jobs::ClipReport& clip) override { clips.push_back(to_message(clip)); }

  std::string guid_of(const std::string& name) override {
    const auto [entry, is_new] = guids.try_emplace(name);
    if (is_new) entry->second = m_find_guid(name);
    return entry->second;
  }

  void require(const jobs::Requirement& requirement) override { requirements.push_back(to_message(requirement)); }

  jobs::Surroundings& surroundings() override { return m_surroundings; }
  void record(const scenario::Results& given) override { results = given; }

  void close() {
    if (m_writer) blobs.push_back(m_writer->finish());
    m_writer.reset();
  }

  std::vector<std::string> names;
  std::vector<cache::Blob> blobs;
  std::vector<v1::ClipReport> clips;
  std::map<std::string, std::string> guids;
  std::vector<v1::Requirement> requirements;
  scenario::Results results;

 private:
  std::function<std::string(const std::string&)> m_find_guid;
  jobs::Surroundings& m_surroundings;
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
    std::optional<Resolved> resolved = look_up(key, folders.front());
    if (!resolved || !stage_all(folders, *resolved)) {
      resolved = compute(job, key, folders.front());
      stage_all(folders, *resolved);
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

  std::optional<Resolved> look_up(const Digest& key, const std::string& folder) {
    std::map<std::string, Observation> seen;
    const auto digest_of = [&](const std::string& path) -> std::optional<std::string> {
      throw_if_cancelled(m_stop);
      if (path.starts_with(k_guid_input) && folder_of(path) == folder_of(k_guid_input))
        return guid_of(folder, std::string(name_of(path)));
      if (path.starts_with(k_asset_input)) return m_guids.find(path.substr(k_asset_input.size())).value_or("");
      if (resolve_path("", path) != path) return std::nullopt;
      if (!seen.contains(path)) seen[path] = m_context.index.observe(path);
      return seen[path].is_unreadable() ? std::nullopt : std::optional(digest_bytes(seen[path]));
    };
    std::optional<v1::JobResult> result = m_context.cache.find(key, digest_of);
    if (!result) return std::nullopt;
    Resolved resolved{std::move(*result)};
    for (const v1::Input& input : resolved.result.inputs()) {
      if (seen.contains(input.path())) resolved.inputs.push_back(seen[input.path()]);
    }
    return resolved;
  }

  Resolved compute(const jobs::Job& job, const Digest& key, const std::string& folder) {
    RecordingSources sources(m_context.index, m_stop);
    project::ProjectSurroundings surroundings(m_guids, sources);
    BlobCollector artifacts([&](const std::string& name) { return guid_of(folder, name); }, surroundings);
    const Diagnostics diagnostics = jobs::run(job, sources, artifacts, m_stop);
    throw_if_cancelled(m_stop);
    artifacts.close();

    Resolved resolved{.inputs = sources.inputs(), .has_run = true};
    if (!has_errors(diagnostics)) {
      resolved.blobs = std::move(artifacts.blobs);
      resolved.result.mutable_clips()->Assign(artifacts.clips.begin(), artifacts.clips.end());
      resolved.result.mutable_requirements()->Assign(artifacts.requirements.begin(), artifacts.requirements.end());
    }
    for (size_t i = 0; i < resolved.blobs.size(); ++i) {
      v1::StoredArtifact& artifact = *resolved.result.add_artifacts();
      artifact.set_name(artifacts.names[i]);
      artifact.set_digest(std::string(resolved.blobs[i].digest.bytes()));
      artifact.set_size(resolved.blobs[i].size);
    }
    for (const Diagnostic& diagnostic : diagnostics) *resolved.result.add_diagnostics() = to_message(diagnostic);
    for (const Observation& input : resolved.inputs) *resolved.result.add_inputs() = to_message(input);
    for (const auto& [name, guid] : artifacts.guids) {
      v1::Input& input = *resolved.result.add_inputs();
      input.set_path(std::string(k_guid_input) + name);
      input.set_digest(guid);
    }
    for (const std::string& guid : surroundings.missing_guids)
      resolved.result.add_inputs()->set_path(std::string(k_asset_input) + guid);
    for (const scenario::Verdict& verdict : artifacts.results.verdicts)
      *resolved.result.add_scenarios() = to_message(verdict);
    for (const scenario::Coverage& coverage : artifacts.results.coverage)
      *resolved.result.add_coverage() = to_message(coverage);
    m_outcome.is_torn |= sources.is_torn();
    if (sources.is_repeatable()) m_context.cache.store(key, resolved.result, resolved.blobs);
    return resolved;
  }

  // False, with nothing added, if the cache cannot give an artifact.
  bool stage_all(const Folders& folders, const Resolved& resolved) {
    std::vector<Output> outputs;
    for (const std::string& folder : folders) {
      for (int i = 0; i < resolved.result.artifacts_size(); ++i) {
        const v1::StoredArtifact& artifact = resolved.result.artifacts(i);
        const std::optional<Digest> digest = Digest::from_bytes(artifact.digest());
        if (!digest || artifact.name().find('/') != std::string::npos) return false;
        Output& output = outputs.emplace_back(Output{join_path(folder, artifact.name()), *digest, artifact.size()});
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
