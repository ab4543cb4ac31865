#include "worker/lint/region.hpp"

#include <algorithm>
#include <cmath>

#include "worker/controller/lowering.hpp"

namespace sinew::lint {

using controller::Comparison;
using controller::next_value;

std::optional<Region> Region::of(const controller::Clause& clause, const Linter& linter) {
  std::map<const controller::Parameter*, Span> spans;
  for (const controller::Condition& condition : clause) {
    const controller::Parameter* parameter = linter.find_parameter(condition.parameter);
    if (parameter == nullptr || !suits(condition, parameter->type) || std::isnan(condition.threshold))
      return std::nullopt;
    Span& span = spans.try_emplace(parameter, Span{parameter, -INFINITY, INFINITY}).first->second;
    const Comparison comparison = condition.comparison;
    const double value = comparison <= Comparison::is_false ? (comparison == Comparison::is_true ? 1 : 0)
                                                            : static_cast<float>(condition.threshold);
    if (comparison == Comparison::not_equal) {
      span.gaps.push_back(value);
      continue;
    }
    if (comparison != Comparison::less && comparison != Comparison::at_most) {
      span.low = std::max(span.low, comparison == Comparison::greater ? next_value(value, 1, parameter->type) : value);
    }
    if (comparison != Comparison::greater && comparison != Comparison::at_least) {
      span.high = std::min(span.high, comparison == Comparison::less ? next_value(value, -1, parameter->type) : value);
    }
  }
  Region region;
  for (auto& [parameter, span] : spans) {
    std::ranges::sort(span.gaps);
    for (const double gap : span.gaps) span.low = gap == span.low ? next_value(gap, 1, parameter->type) : span.low;
    for (auto gap = span.gaps.rbegin(); gap != span.gaps.rend(); ++gap)
      span.high = *gap == span.high ? next_value(*gap, -1, parameter->type) : span.high;
    region.m_spans.push_back(std::move(span));
  }
  return region;
}

const controller::Parameter* Region::impossible() const {
  const auto empty = std::ranges::find_if(m_spans, [](const Span& span) { return span.low > span.high; });
  return empty == m_spans.end() ? nullptr : empty->parameter;
}

bool Region::contains(const Region& other) const {
  return std::ranges::all_of(m_spans, [&](const Span& outer) {
    const auto inner = std::ranges::lower_bound(other.m_spans, outer.parameter, {}, &Span::parameter);
    if (inner == other.m_spans.end() || inner->parameter != outer.parameter) return false;
    const auto is_left_out = [&](double gap) {
      return gap < inner->low || gap > inner->high || std::ranges::binary_search(inner->gaps, gap);
    };
    return outer.low <= inner->low && inner->high <= outer.high && std::ranges::all_of(outer.gaps, is_left_out);
  });
}

}  // namespace sinew::lint
