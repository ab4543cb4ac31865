#include "server/build/messages.hpp"

#include "worker/base/text.hpp"

namespace sinew::build {

v1::Diagnostic to_message(const Diagnostic& diagnostic) {
  v1::Diagnostic message;
  switch (diagnostic.severity) {
    case Severity::error: message.set_severity(v1::SEVERITY_ERROR); break;
    case Severity::warning: message.set_severity(v1::SEVERITY_WARNING); break;
    case Severity::note: message.set_severity(v1::SEVERITY_NOTE); break;
  }
  message.set_code(diagnostic.code);
  message.set_file(valid_utf8(diagnostic.location.file));
  message.set_line(diagnostic.location.line);
  message.set_column(diagnostic.location.column);
  if (diagnostic.location.offset) message.set_offset(*diagnostic.location.offset);
  message.set_message(valid_utf8(diagnostic.message));
  message.set_hint(valid_utf8(diagnostic.hint));
  message.set_excerpt(valid_utf8(diagnostic.excerpt));
  message.set_excerpt_column(diagnostic.excerpt_column);
  return message;
}

Diagnostic from_message(const v1::Diagnostic& message) {
  Diagnostic diagnostic{Severity::note,          message.code(), {message.file(), message.line(), message.column()},
                        message.message(),       message.hint(), message.excerpt(),
                        message.excerpt_column()};
  if (message.severity() == v1::SEVERITY_ERROR) diagnostic.severity = Severity::error;
  if (message.severity() == v1::SEVERITY_WARNING) diagnostic.severity = Severity::warning;
  if (message.has_offset()) diagnostic.location.offset = message.offset();
  return diagnostic;
}

}  // namespace sinew::build
