#include <fmt/core.h>

#include <algorithm>

#include "client/cli/ci_reports.hpp"
#include "client/cli/graph_files.hpp"
#include "client/cli/json_output.hpp"
#include "server/build/messages.hpp"
#include "server/project/layout.hpp"
#include "server/project/manifest.hpp"
#include "worker/base/path.hpp"
#include "worker/dsl/evaluate.hpp"
#include "worker/formats/unity/graph_writer.hpp"
#include "worker/jobs/checking.hpp"

namespace sinew::cli {
namespace {

class Linting {
 public:
  explicit Linting(const Arguments& arguments) : m_arguments(arguments) {}

  void check_path(const std::string& argument) {
    const std::string real = os::real_path(argument);
    if (os::type_of(real) != os::FileType::folder) return check_file(argument);
    const std::string root = console::project_of(real);
    const std::optional<project::Manifest>& manifest = manifest_of(root);
    if (!manifest) return;
    // What Sinew generated is checked through its script.
    const std::string generated =
        os::real_path(manifest->out.starts_with('/') ? manifest->out : join_path(root, manifest->out));
    std::vector<std::string> files;
    const auto add_file = [&](const std::string& path) {
      const bool is_generated = generated != root && is_within(join_path(root, path), generated);
      if (extension_of(path) == ".rhai"
              ? !manifest->targets_of(path).empty() && jobs::kind_of_source(path) == jobs::JobKind::controller
              : extension_of(path) == ".controller" && !is_generated && !manifest->excludes(path))
        files.push_back(path);
    };
    const auto add_fault = [&](const std::string& path, const std::system_error& fault) {
      show({error("source-unreadable", {path}, "the folder cannot be listed: " + fault.code().message())}, root);
    };
    project::walk(root, real == root ? "" : os::relative_path(real, root), {.file = add_file, .unreadable = add_fault});
    std::ranges::sort(files);
    for (const std::string& path : files) check_file(join_path(root, path));
  }

  int finish() const {
    if (!m_arguments.json)
      console::print(fmt::format("{} checked, {} {}\n", m_files, m_findings, m_findings == 1 ? "finding" : "findings"));
    return m_findings == 0 ? console::k_success : console::k_input_error;
  }

 private:
  void show(const Diagnostics& diagnostics, const std::string& root) {
    for (const Diagnostic& diagnostic : diagnostics) {
      if (diagnostic.severity == Severity::note) continue;
      ++m_findings;
      if (m_arguments.json) {
        console::print(diagnostic_json(build::to_message(console::relocated(diagnostic, root))));
      } else if (wants_annotations(m_arguments.github)) {
        console::print_error(github_annotation(console::relocated(diagnostic, root)));
      } else {
        console::print_diagnostic(diagnostic, root);
      }
    }
  }

  const std::optional<project::Manifest>& manifest_of(const std::string& root) {
    const auto [entry, is_new] = m_manifests.try_emplace(root);
    if (!is_new) return entry->second;
    os::DiskSources sources(root);
    Diagnostics faults;
    entry->second = project::read_manifest(sources, faults);
    show(faults, root);
    return entry->second;
  }

  // Those of the rules that name the file, and then the command's own.
  jobs::Options options_for(const console::SingleFile& file) {
    const std::string& root = file.sources.root();
    const std::optional<project::Manifest>& manifest = manifest_of(root);
    jobs::Options options = manifest ? manifest->options_of(file.path, jobs::JobKind::controller) : jobs::Options();
    jobs::Options given = m_arguments.options;
    given.for_each_path([&](std::string& path) { path = os::relative_path(os::real_path(path), root); });
    jobs::TextList allowed = options.get<jobs::TextList>("allow");
    for (const std::string& entry : given.get<jobs::TextList>("allow")) allowed.push_back(entry);
    options.set_all(given);
    options.set(*jobs::find_option("allow"), allowed);
    return options;
  }

  void check_file(const std::string& argument) {
    ++m_files;
    const auto work = [&](console::SingleFile& file) {
      const jobs::Options options = options_for(file);
      const std::string& root = file.sources.root();
      std::optional<controller::Graph> graph = load_graph(file);
      if (!graph) return;
      unity::check_stored_clips(*graph, file.sources, file.diagnostics);
      m_indices.try_emplace(root, root).first->second.resolve(*graph);
      // An avatar that is named on the command line may lie anywhere.
      std::vector<std::string> named;
      for (const std::string& path :
           m_arguments.options.has("avatar") ? options.get<jobs::TextList>("avatar") : jobs::TextList())
        named.insert(named.end(), {path, path + ".meta"});
      os::DiskSources with_avatar(root, {root}, named);
      const std::optional<controller::Hierarchy> avatar =
          jobs::read_avatar(jobs::avatar_files(*graph, options), {with_avatar, file.diagnostics});
      jobs::check_graph(*graph, options, avatar ? &*avatar : nullptr, jobs::Depth::all_clips,
                        {file.sources, file.diagnostics});
      dsl::tidy(file.diagnostics);
    };
    const console::SingleFile file =
        console::examine({argument}, [&](console::SingleFile& own, const auto& /*paths*/) { work(own); });
    show(file.diagnostics, file.sources.root());
  }

  const Arguments& m_arguments;
  std::map<std::string, std::optional<project::Manifest>> m_manifests;  // By their projects' roots.
  std::map<std::string, AssetIndex> m_indices;
  size_t m_files = 0;
  size_t m_findings = 0;
};

}  // namespace

int lint(const Arguments& arguments) {
  Linting linting(arguments);
  for (const std::string& path : arguments.paths.empty() ? std::vector{project::choose_root("")} : arguments.paths)
    linting.check_path(path);
  return linting.finish();
}

}  // namespace sinew::cli
