#pragma once

#include "worker/base/diagnostic.hpp"
#include "worker/base/text.hpp"

namespace sinew::script {

// Keeps the first lines that a script prints, as notes.
class PrintedLines {
 public:
  void add(std::string_view line, const Location& location, Diagnostics& notes) {
    constexpr size_t k_most_notes = 200;
    if (++m_count > k_most_notes + 1) return;
    notes.push_back({Severity::note, "script-print", location,
                     m_count > k_most_notes ? "(further output is left out)" : shorten(line, 1000)});
  }

 private:
  size_t m_count = 0;
};

}  // namespace sinew::script
