#pragma once

#include "worker/lint/linter.hpp"

namespace sinew::lint {

// The parameter values for which a clause holds.
class Region {
 public:
  // Nothing if a condition's parameter is missing or of another type, since Unity's behaviour is then unknown.
  static std::optional<Region> of(const controller::Clause& clause, const Linter& linter);

  // A parameter that has no value in it; null if the region is not empty.
  const controller::Parameter* impossible() const;
  bool contains(const Region& other) const;

 private:
  struct Span {
    const controller::Parameter* parameter;
    double low;  // Both ends are included.
    double high;
    std::vector<double> gaps;
  };

  std::vector<Span> m_spans;  // In the order of their parameters.
};

}  // namespace sinew::lint
