#include "client/cli/ci_reports.hpp"

#include <absl/strings/str_replace.h>
#include <fmt/core.h>

#include <algorithm>
#include <pugixml.hpp>
#include <sstream>

#include "server/build/messages.hpp"
#include "server/os/file.hpp"
#include "server/os/process.hpp"
#include "worker/base/path.hpp"
#include "worker/base/text.hpp"

namespace sinew::cli {
namespace {

std::string escape_message(const std::string& text) {
  return absl::StrReplaceAll(text, {{"%", "%25"}, {"\r", "%0D"}, {"\n", "%0A"}});
}

std::string escape_property(const std::string& text) {
  return absl::StrReplaceAll(escape_message(text), {{":", "%3A"}, {",", "%2C"}});
}

// XML cannot hold these two characters, even escaped. Control characters are gone already.
std::string xml_text(const std::string& text) { return absl::StrReplaceAll(text, {{"\uFFFE", "?"}, {"\uFFFF", "?"}}); }

void set(pugi::xml_node node, const char* name, const std::string& value) {
  node.append_attribute(name).set_value(xml_text(printable(value)).c_str());
}

pugi::xml_node add_case(pugi::xml_node suite, const std::string& group, const std::string& name, double seconds,
                        const Diagnostics& diagnostics) {
  pugi::xml_node test = suite.append_child("testcase");
  set(test, "classname", group);
  set(test, "name", name);
  set(test, "time", fmt::format("{:.4f}", seconds));
  if (diagnostics.empty()) return test;
  std::string text;
  for (const Diagnostic& diagnostic : diagnostics) text += render(diagnostic);
  const auto first_error = std::ranges::find(diagnostics, Severity::error, &Diagnostic::severity);
  const pugi::xml_node detail = test.append_child(first_error != diagnostics.end() ? "failure" : "system-err");
  detail.text().set(xml_text(text).c_str());
  if (first_error == diagnostics.end()) return test;
  set(detail, "type", first_error->code);
  set(detail, "message", first_error->message);
  return test;
}

}  // namespace

bool wants_annotations(bool is_asked_for) { return is_asked_for || os::environment("GITHUB_ACTIONS") == "true"; }

std::string github_annotation(const Diagnostic& diagnostic) {
  const Location& place = diagnostic.location;
  std::string properties = fmt::format("title={},file={}", diagnostic.code, escape_property(place.file));
  if (place.line > 0) properties += fmt::format(",line={}", place.line);
  if (place.column > 0) properties += fmt::format(",col={}", place.column);
  // The log shows only the message, so it repeats the place.
  std::string message = printable(to_string(place)) + ": " + printable(diagnostic.message);
  for (std::string_view lines = diagnostic.hint; !lines.empty();) message += "\n" + printable(take_until(lines, "\n"));
  return fmt::format("::{} {}::{}\n", diagnostic.severity == Severity::note ? "notice" : to_string(diagnostic.severity),
                     properties, escape_message(message));
}

std::string check_junit_place(const std::string& path) {
  const std::optional<os::FileStamp> stamp = os::stamp_of(path);
  if (!stamp || stamp->size == 0 || extension_of(path) == ".xml") return {};
  pugi::xml_document earlier;
  earlier.load_file(path.c_str());
  return earlier.child("testsuites").empty() ? printable(path) + " is not a report, and would be replaced" : "";
}

void write_junit(const std::string& argument, const std::string& title,
                 const std::map<std::string, v1::SourceReport>& reports, double seconds) {
  pugi::xml_document document;
  pugi::xml_node suite = document.append_child("testsuites").append_child("testsuite");
  for (const auto& [source, report] : reports) {
    Diagnostics others;
    for (const v1::Diagnostic& message : report.diagnostics()) others.push_back(build::from_message(message));
    for (const v1::ScenarioReport& scenario : report.scenarios()) {
      const auto is_its_own = [&](const Diagnostic& other) { return other.message == scenario.failure().message(); };
      const auto shown = std::ranges::find_if(others, is_its_own);
      Diagnostics failure;
      if (scenario.has_failure())
        failure.push_back(shown != others.end() ? *shown : build::from_message(scenario.failure()));
      if (scenario.has_failure() && shown != others.end()) others.erase(shown);
      const pugi::xml_node test =
          add_case(suite, source, scenario.name(), report.seconds() / report.scenarios_size(), failure);
      set(test, "file", source);
      set(test, "line", std::to_string(scenario.line()));
    }
    if (report.scenarios().empty() || has_errors(others))
      add_case(suite, "sinew.build", source, report.seconds(), others);
  }
  set(suite, "name", title);
  set(suite, "tests", std::to_string(suite.select_nodes("testcase").size()));
  set(suite, "failures", std::to_string(suite.select_nodes("testcase/failure").size()));
  set(suite, "errors", "0");
  set(suite, "time", fmt::format("{:.4f}", seconds));

  std::ostringstream out;
  document.save(out, "  ");
  const std::string path = os::real_path(argument);
  os::make_folders(std::string(folder_of(path)) + "/");
  os::write_file(path, out.str());
}

}  // namespace sinew::cli
