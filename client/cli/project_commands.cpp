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
#include "worker/formats/unity/yaml_reader.hpp"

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

// The output that takes over, as an absolute path, and the source that makes it if that is known yet.
std::pair<std::string, std::string> find_successor(const std::string& root, const std::string& given) {
  if (extension_of(given) != ".rhai") return {os::real_path(given), ""};
  const std::string script = os::relative_path(os::real_path(given), root);
  const project::Manifest manifest = manifest_of(root);
  const std::vector<project::Target> targets = manifest.targets_of(script);
  if (targets.empty() || targets[0].job.kind != jobs::JobKind::controller)
    refuse("{} is not a script that the project builds", given);
  return {join_path(absolute(root, manifest.out),
                    join_path(targets[0].folder, targets[0].job.output_stem() + ".controller")),
          script};
}

// Which tells a menu from expression parameters.
std::string script_of(const std::string& asset) {
  const std::string name(name_of(asset));
  const std::string text =
      os::DiskSources(std::string(folder_of(asset)), name).read_required(name, unity::k_largest_asset);
  std::string_view rest = text;
  take_until(rest, "m_Script:");
  return std::string(take_until(rest, ","));
}

struct Making {
  std::string source;
  v1::Artifact artifact;
};

std::optional<Making> find_making(const std::string& root, const Reports& reports, const std::string& path) {
  for (const auto& [source, report] : reports) {
    for (const v1::Artifact& artifact : report.artifacts()) {
      if (absolute(root, artifact.path()) == path) return Making{source, artifact};
    }
  }
  return std::nullopt;
}

// Why the project cannot do without what was set aside; empty if it can.
std::string objection_to(const std::string& root, Reports before, const std::string& output, const std::string& maker) {
  Reports after = build_quietly(root);
  for (const auto& [source, report] : after) {
    const std::string fault = error_of(report);
    if (!fault.empty() && (source == maker || error_of(before[source]).empty()))
      return "without the old file the build fails: " + fault;
  }
  return find_making(root, after, output) ? "" : maker + " makes no controller";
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
  const std::string given = os::real_path(arguments.file);
  const std::string old = given.ends_with(".meta") ? given.substr(0, given.rfind('.')) : given;
  const std::optional<std::string> guid = build::read_guid(std::string(folder_of(old)), std::string(name_of(old)));
  if (!guid) refuse("{} {}", arguments.file, os::stamp_of(given) ? "has no .meta file with a GUID" : "is not there");

  const std::string found = project::find_root(std::string(folder_of(os::real_path(arguments.successor))));
  const std::string root = found.empty() ? os::current_folder() : found;
  const auto [output, script] = find_successor(root, arguments.successor);
  if (extension_of(old) != extension_of(output))
    refuse("a {} file cannot replace {}; name an output of that kind", extension_of(output), console::shown_path(old));

  Reports before = build_quietly(root);
  if (const auto own = find_making(root, before, old)) refuse("{} builds this asset already", own->source);
  const std::optional<Making> making = find_making(root, before, output);
  if (!making && script.empty()) refuse("{} is not an output of the project, or a script", arguments.successor);
  if (!making && old != output) {
    const std::string fault = error_of(before[script]);
    refuse("nothing was changed, because {}", fault.empty() ? script + " makes no controller" : fault);
  }
  if (making && extension_of(old) == ".asset" && os::stamp_of(old) && script_of(old) != script_of(output))
    refuse("{} is another kind of asset than {}", console::shown_path(output), console::shown_path(old));
  if (making && making->artifact.guid() != *guid &&
      making->artifact.guid() != build::derive_guid(manifest_of(root).name, making->artifact.name())) {
    refuse("{} has taken over another GUID, which would be lost; delete its .meta file to give that up",
           console::shown_path(output));
  }

  const std::optional<std::string> aside = os::stamp_of(old) ? std::optional(os::move_aside(old)) : std::nullopt;
  if (old != output) os::move_file(old + ".meta", output + ".meta");
  if (const std::string objection = objection_to(root, std::move(before), output, making ? making->source : script);
      !objection.empty()) {
    if (old != output) os::move_file(output + ".meta", old + ".meta");
    if (aside) os::move_file(*aside, old);
    build_quietly(root);
    refuse("nothing was changed, because {}", objection);
  }
  console::print(printable(fmt::format("{} has the GUID {}{}", console::shown_path(output), *guid,
                                       aside ? "; the old file is kept as " + console::shown_path(*aside) : "")) +
                 "\n");
  return console::k_success;
}

}  // namespace sinew::cli
