#include <fmt/core.h>

#include <stdexcept>

#include "client/cli/building.hpp"
#include "client/cli/json_line.hpp"
#include "client/console/console.hpp"
#include "server/build/guids.hpp"
#include "server/build/messages.hpp"
#include "server/os/disk_sources.hpp"
#include "server/os/process.hpp"
#include "server/project/layout.hpp"
#include "server/project/manifest.hpp"
#include "server/project/manifest_editor.hpp"
#include "worker/base/path.hpp"
#include "worker/base/text.hpp"

namespace sinew::cli {
namespace {

using Reports = std::map<std::string, v1::SourceReport>;

template <typename... Values>
[[noreturn]] void refuse(fmt::format_string<Values...> message, Values&&... values) {
  throw std::runtime_error(fmt::format(message, std::forward<Values>(values)...));
}

std::string one_line(const Diagnostic& fault) { return to_string(fault.location) + ": " + fault.message; }

project::Manifest manifest_of(const std::string& root) {
  os::DiskSources sources(root);
  Diagnostics faults;
  std::optional<project::Manifest> manifest = project::read_manifest(sources, faults);
  if (!manifest) refuse("{}", one_line(faults.front()));
  return std::move(*manifest);
}

Reports build_quietly(const std::string& root) {
  Reports reports;
  run_build(root, {}, [&](const v1::Event& event) { reports[event.report().source()] = event.report(); }, {});
  return reports;
}

// Empty if it has none.
std::string error_of(const v1::SourceReport& report) {
  const auto fault = std::ranges::find(report.diagnostics(), v1::SEVERITY_ERROR, &v1::Diagnostic::severity);
  return fault == report.diagnostics().end() ? "" : one_line(build::from_message(*fault));
}

std::string absolute(const std::string& root, const std::string& path) {
  return os::real_path(path.starts_with('/') ? path : join_path(root, path));
}

// Copies that were left behind would share their GUIDs with the new outputs, and Unity would then change one of each.
void move_outputs(const std::string& root, const std::string& folder) {
  std::vector<std::pair<std::string, std::string>> moves;
  for (const auto& [source, report] : build_quietly(root)) {
    if (const std::string fault = error_of(report); !fault.empty() && !report.artifacts().empty())
      refuse("the outputs can move once this is mended: {}", fault);
    for (const v1::Artifact& artifact : report.artifacts()) {
      for (const char* ending : {".meta", ""})
        moves.emplace_back(absolute(root, artifact.path()) + ending, join_path(folder, artifact.name()) + ending);
    }
  }
  for (const auto& [from, to] : moves) {
    if (from != to && os::type_of(to) != os::FileType::missing) refuse("{} is in the way", to);
  }
  for (const auto& [from, to] : moves) {
    os::make_folders(std::string(folder_of(to)));
    os::move_file(from, to);
  }
}

// Builds the script. What is in its output's place has been set aside by then, and this gives where to.
std::optional<std::string> build_in_place_of(const std::string& root, const std::string& script,
                                             const std::string& controller, const std::string& output) {
  Reports reports = build_quietly(root);
  const auto makes = [&](const std::string& source, const std::string& path) {
    return std::ranges::any_of(reports[source].artifacts(),
                               [&](const v1::Artifact& own) { return absolute(root, own.path()) == path; });
  };
  for (const auto& [source, report] : reports) {
    if (makes(source, controller)) refuse("{} builds this controller already", source);
  }
  std::optional<std::string> aside;
  if (controller == output) {
    aside = os::move_aside(controller);
    reports = build_quietly(root);
  }
  const std::string fault = error_of(reports[script]);
  if (fault.empty() && makes(script, output)) return aside;
  if (aside) os::move_file(*aside, controller);
  refuse("nothing was changed, because {}", fault.empty() ? script + " makes no controller" : fault);
}

}  // namespace

int config(const Arguments& arguments) {
  const std::string root = project::choose_root(arguments.folder);
  const std::string old_folder = absolute(root, manifest_of(root).out);
  if (const std::string folder = arguments.out.empty() ? old_folder : os::real_path(arguments.out);
      folder != old_folder) {
    const std::string out = os::relative_path(folder, root);
    if (out != printable(out) || out.find('\\') != std::string::npos) refuse("the manifest cannot name that folder");
    if (os::folder_identity(old_folder)) move_outputs(root, folder);
    project::set_in_manifest(root, "out", out);
    build_quietly(root);  // To list them in their new place.
  }
  if (arguments.writes_defaults) project::set_in_manifest(root, "write_defaults", *arguments.writes_defaults);
  const project::Manifest manifest = manifest_of(root);
  const bool writes_defaults = manifest.writes_defaults.value_or(false);
  console::print(arguments.json
                     ? json_line({{"out", manifest.out}, {"write_defaults", writes_defaults}})
                     : fmt::format("out             {}\nwrite_defaults  {}\n", manifest.out, writes_defaults));
  return console::k_success;
}

int adopt(const Arguments& arguments) {
  const std::string controller = os::real_path(arguments.file);
  if (extension_of(controller) != ".controller" || !os::stamp_of(controller))
    refuse("{} is not a .controller file", arguments.file);
  const std::optional<std::string> guid =
      build::read_guid(std::string(folder_of(controller)), std::string(name_of(controller)));
  if (!guid) refuse("{} has no .meta file with a GUID", arguments.file);

  const std::string found = project::find_root(std::string(folder_of(os::real_path(arguments.script))));
  const std::string root = found.empty() ? os::current_folder() : found;
  const std::string script = os::relative_path(os::real_path(arguments.script), root);
  const project::Manifest manifest = manifest_of(root);
  const std::vector<project::Target> targets = manifest.targets_of(script);
  if (targets.empty() || targets[0].job.kind != jobs::JobKind::controller)
    refuse("{} is not a script that the project builds", arguments.script);
  const std::string output = join_path(absolute(root, manifest.out),
                                       join_path(targets[0].folder, targets[0].job.output_stem() + ".controller"));

  std::optional<std::string> aside = build_in_place_of(root, script, controller, output);
  if (!aside) {
    aside = os::move_aside(controller);
    os::move_file(controller + ".meta", output + ".meta");
    build_quietly(root);  // For the outputs that refer to it.
  }
  console::print(printable(fmt::format("{} has the GUID {}; the old controller is kept as {}",
                                       console::shown_path(output), *guid, console::shown_path(*aside))) +
                 "\n");
  return console::k_success;
}

}  // namespace sinew::cli
