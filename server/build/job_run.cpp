#include "server/build/job_run.hpp"

#include <algorithm>

#include "server/build/messages.hpp"
#include "server/os/child.hpp"
#include "worker/base/cancellation.hpp"
#include "worker/base/path.hpp"
#include "worker/base/text.hpp"

namespace sinew::build {
namespace {

class BlobCollector final : public jobs::Artifacts {
 public:
  BlobCollector(GuidOf find_guid, jobs::Surroundings& surroundings)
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
  GuidOf m_find_guid;
  jobs::Surroundings& m_surroundings;
  std::optional<cache::BlobWriter> m_writer;
};

// Whether a helper starts and lives depends on the machine, so its failure is not cached.
class WatchedHelper final : public Helper {
 public:
  WatchedHelper(bool& is_repeatable, std::unique_ptr<Helper> inner)
      : m_is_repeatable(is_repeatable), m_inner(std::move(inner)) {}

  size_t read(std::span<char> buffer) override {
    const size_t count = m_inner->read(buffer);
    m_is_repeatable &= count > 0;
    return count;
  }
  size_t size_hint() const override { return m_inner->size_hint(); }
  void write(std::string_view bytes) override { m_inner->write(bytes); }

 private:
  bool& m_is_repeatable;
  std::unique_ptr<Helper> m_inner;
};

// The stem alone, or with `@` and more.
bool is_named_after(std::string_view name, const std::string& stem) {
  return name.find_first_of("/\\") == std::string_view::npos && name == printable(name) &&
         (name == stem || name.starts_with(stem + "@"));
}

}  // namespace

std::unique_ptr<Helper> WitnessedSources::start_helper(const std::string& program) {
  std::unique_ptr<Helper> helper = os::start_helper(program, stop);
  is_repeatable &= helper != nullptr;
  return helper ? std::make_unique<WatchedHelper>(is_repeatable, std::move(helper)) : nullptr;
}

JobRun run_job(const jobs::Job& job, WitnessedSources& sources, const GuidOf& guid_of,
               const project::PathOfGuid& path_of_guid) {
  project::ProjectSurroundings surroundings(path_of_guid, sources);
  BlobCollector artifacts(guid_of, surroundings);
  const Diagnostics diagnostics = jobs::run(job, sources, artifacts, sources.stop);
  throw_if_cancelled(sources.stop);
  artifacts.close();

  JobRun run;
  v1::JobResult& result = run.result;
  if (!has_errors(diagnostics)) {
    run.blobs = std::move(artifacts.blobs);
    result.mutable_clips()->Assign(artifacts.clips.begin(), artifacts.clips.end());
    result.mutable_requirements()->Assign(artifacts.requirements.begin(), artifacts.requirements.end());
  }
  for (size_t i = 0; i < run.blobs.size(); ++i) {
    v1::StoredArtifact& artifact = *result.add_artifacts();
    artifact.set_name(artifacts.names[i]);
    artifact.set_digest(std::string(run.blobs[i].digest.bytes()));
    artifact.set_size(run.blobs[i].size);
  }
  for (const Diagnostic& diagnostic : diagnostics) *result.add_diagnostics() = to_message(diagnostic);
  for (v1::Input& input : sources.digests()) *result.add_inputs() = std::move(input);
  for (const auto& [name, guid] : artifacts.guids) {
    v1::Input& input = *result.add_inputs();
    input.set_path(std::string(k_guid_input) + name);
    input.set_digest(guid);
  }
  for (const std::string& guid : surroundings.missing_guids)
    result.add_inputs()->set_path(std::string(k_asset_input) + guid);
  for (const scenario::Verdict& verdict : artifacts.results.verdicts) *result.add_scenarios() = to_message(verdict);
  for (const scenario::Coverage& coverage : artifacts.results.coverage) *result.add_coverage() = to_message(coverage);
  return run;
}

bool is_plausible(const jobs::Job& job, const v1::JobResult& result) {
  const std::string stem = job.output_stem();
  const auto is_own = [&](const v1::StoredArtifact& artifact) {
    const std::string_view name = artifact.name();
    return jobs::is_output(name) && is_named_after(name.substr(0, name.rfind('.')), stem) &&
           cache::Digest::from_bytes(artifact.digest());
  };
  const auto is_own_clip = [&](const v1::Requirement& clip) {
    return resolve_path("", clip.model()) == clip.model() && is_named_after(clip.stem(), stem);
  };
  // One that does not depend on its source would outlive every edit.
  return std::ranges::count(result.inputs(), job.source, &v1::Input::path) == 1 &&
         std::ranges::all_of(result.artifacts(), is_own) && std::ranges::all_of(result.requirements(), is_own_clip);
}

bool has_failed(const v1::JobResult& result) {
  return std::ranges::count(result.diagnostics(), v1::SEVERITY_ERROR, &v1::Diagnostic::severity) > 0;
}

}  // namespace sinew::build
