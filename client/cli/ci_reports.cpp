#include "client/cli/ci_reports.hpp"

#include <absl/strings/str_replace.h>
#include <fmt/core.h>

#include <pugixml.hpp>
#include <sstream>

#include "server/build/messages.hpp"
#include "server/os/process.hpp"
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

}  // namespace

bool wants_annotations(bool is_asked_for) { return is_asked_for || os::environment("GITHUB_ACTIONS") == "true"; }

std::string github_annotation(const Diagnostic& diagnostic) {
  const Location& place = diagnostic.location;
  std::string properties = fmt::format("title={},file={}", diagnostic.code, escape_property(place.file));
  if (place.line > 0) properties += fmt::format(",line={}", place.line);
  if (place.column > 0) properties += fmt::format(",col={}", place.column);
  // The log shows only the message, so it repeats the place.
  std::string message = printable(to_string(place)) + ": " + printable(diagnostic.message);
  if (!diagnostic.hint.empty()) message += "\n" + printable(diagnostic.hint);
  return fmt::format("::{} {}::{}\n", diagnostic.severity == Severity::note ? "notice" : to_string(diagnostic.severity),
                     properties, escape_message(message));
}

std::string junit_xml(const std::map<std::string, v1::SourceReport>& reports, double seconds) {
  pugi::xml_document document;
  pugi::xml_node suite = document.append_child("testsuites").append_child("testsuite");
  size_t failures = 0;
  for (const auto& [source, report] : reports) {
    pugi::xml_node test = suite.append_child("testcase");
    set(test, "classname", "sinew.build");
    set(test, "name", source);
    set(test, "time", fmt::format("{:.4f}", report.seconds()));

    std::string text;
    std::optional<Diagnostic> first_error;
    for (const v1::Diagnostic& message : report.diagnostics()) {
      text += render(build::from_message(message));
      if (!first_error && message.severity() == v1::SEVERITY_ERROR) first_error = build::from_message(message);
    }
    if (text.empty()) continue;
    const pugi::xml_node detail = test.append_child(first_error ? "failure" : "system-err");
    detail.text().set(xml_text(text).c_str());
    if (!first_error) continue;
    ++failures;
    set(detail, "type", first_error->code);
    set(detail, "message", first_error->message);
  }
  set(suite, "name", "sinew build");
  set(suite, "tests", std::to_string(reports.size()));
  set(suite, "failures", std::to_string(failures));
  set(suite, "errors", "0");
  set(suite, "time", fmt::format("{:.4f}", seconds));

  std::ostringstream out;
  document.save(out, "  ");
  return out.str();
}

}  // namespace sinew::cli
