#include "client/console/console.hpp"

#include <cstdio>

#include "server/os/process.hpp"
#include "server/project/layout.hpp"
#include "worker/base/path.hpp"
#include "worker/dsl/evaluate.hpp"
#include "worker/formats/crab/writer.hpp"

namespace sinew::console {
namespace {

std::string real_folder_of(const std::string& argument) {
  return os::real_path(argument.substr(0, argument.rfind('/') + 1) + ".");
}

}  // namespace

std::string project_of(const std::string& folder) {
  const std::string root = project::find_root(folder);
  return !root.empty() ? root : (is_within(folder, os::current_folder()) ? os::current_folder() : folder);
}

void print(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size()) os::fail("write to", "standard output");
}

void flush() {
  if (std::fflush(stdout) != 0) os::fail("write to", "standard output");
}

void print_error(std::string_view text) {
  static_cast<void>(std::fflush(stdout));  // Keeps the two in order on a terminal.
  static_cast<void>(std::fwrite(text.data(), 1, text.size(), stderr));
}

std::string shown_path(const std::string& path) {
  static const std::string here = os::current_folder();
  return is_within(path, here) ? os::relative_path(path, here) : path;
}

Diagnostic relocated(Diagnostic diagnostic, const std::string& root) {
  std::string& file = diagnostic.location.file;
  if (!file.empty()) file = shown_path(os::normal_path(file.starts_with('/') ? file : root + "/" + file));
  return diagnostic;
}

void print_diagnostic(const Diagnostic& diagnostic, const std::string& root) {
  static const Colour colour = os::terminal_width() && !os::environment("NO_COLOR") ? Colour::on : Colour::off;
  print_error(render(relocated(diagnostic, root), colour));
}

int with_file(const std::string& argument, const std::function<void(SingleFile&)>& work) {
  return with_files({argument}, [&](SingleFile& file, const std::vector<std::string>& /*paths*/) { work(file); });
}

SingleFile examine(const std::vector<std::string>& arguments,
                   const std::function<void(SingleFile&, const std::vector<std::string>&)>& work) {
  std::vector<std::string> projects;
  for (const std::string& argument : arguments) projects.push_back(project_of(real_folder_of(argument)));
  const std::string root = projects.front().empty() ? "/" : projects.front();
  std::vector<std::string> paths;
  for (const std::string& argument : arguments)
    paths.push_back(os::relative_path(real_folder_of(argument) + "/" + std::string(name_of(argument)), root));

  SingleFile file{os::DiskSources(root, projects, paths), paths.front()};
  try {
    work(file, paths);
  } catch (const InputError& fault) {
    file.diagnostics.push_back(fault.diagnostic());
  }
  add_excerpts(file.diagnostics, file.sources);
  return file;
}

int with_files(const std::vector<std::string>& arguments,
               const std::function<void(SingleFile&, const std::vector<std::string>&)>& work) {
  const SingleFile file = examine(arguments, work);
  for (const Diagnostic& diagnostic : file.diagnostics) print_diagnostic(diagnostic, file.sources.root());
  flush();
  return has_errors(file.diagnostics) ? k_input_error : k_success;
}

int dump(const std::string& script) {
  return with_file(script, [](SingleFile& file) {
    dsl::Evaluation evaluation = dsl::evaluate_controller(file.sources, file.path);
    file.diagnostics = std::move(evaluation.diagnostics);
    if (evaluation.graph) print(crab::to_json(*evaluation.graph) + "\n");
  });
}

}  // namespace sinew::console
