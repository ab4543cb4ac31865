#include "client/cli/test_report.hpp"

#include <algorithm>
#include <set>

namespace sinew::cli {

std::vector<v1::Coverage> merge_coverage(const Reports& reports) {
  std::map<std::string, v1::Coverage> merged;
  for (const auto& [source, report] : reports) {
    for (const v1::Coverage& coverage : report.coverage()) {
      auto& gaps = *merged.try_emplace(coverage.controller(), coverage).first->second.mutable_gaps();
      std::set<std::pair<bool, uint32_t>> own;
      for (const v1::Coverage::Gap& gap : coverage.gaps()) own.emplace(gap.is_state(), gap.index());
      const auto is_closed = [&](const v1::Coverage::Gap& gap) { return !own.contains({gap.is_state(), gap.index()}); };
      gaps.erase(std::remove_if(gaps.begin(), gaps.end(), is_closed), gaps.end());
    }
  }
  std::vector<v1::Coverage> all;
  for (auto& [controller, coverage] : merged) all.push_back(std::move(coverage));
  return all;
}

std::pair<uint32_t, uint32_t> reached(const v1::Coverage& coverage, bool of_states) {
  const uint32_t total = of_states ? coverage.states() : coverage.transitions();
  return {total - std::ranges::count(coverage.gaps(), of_states, &v1::Coverage::Gap::is_state), total};
}

}  // namespace sinew::cli
