#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "server/build/outcome.hpp"

namespace sinew::build {

// Finds sources that build to one file. Names that differ only in letter case count as one, as they do on Windows and
// macOS. Not thread-safe.
class Claims {
 public:
  // Before a source is built, only the start of its outputs' names is known.
  void expect(const Assignment& assignment);

  // The other sources whose outputs could turn out to be among this one's.
  std::set<std::string> possible_rivals(const Assignment& assignment) const;

  // Replaces the source's claims. Returns the other sources that thereby gain or lose a conflict.
  std::set<std::string> claim(const std::string& source, std::vector<std::string> names);

  // As above, for a source that is gone or is about to be expected anew.
  std::set<std::string> forget(const Assignment& assignment);

  struct Conflict {
    std::string name;
    std::string other_source;  // May be the same source, through two rules.
    std::string other_name;
  };
  std::vector<Conflict> conflicts(const std::string& source) const;

 private:
  using Claim = std::pair<std::string, std::string>;  // A source and an output's name.

  std::multimap<std::string, std::string> m_sources_by_stem;
  std::map<std::string, std::vector<Claim>> m_claims_by_folded_name;
  std::map<std::string, std::vector<std::string>> m_names_by_source;
};

}  // namespace sinew::build
