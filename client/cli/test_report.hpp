#pragma once

#include <map>

#include "sinew/v1/build.pb.h"

namespace sinew::cli {

using Reports = std::map<std::string, v1::SourceReport>;

// For each controller, what no scenario of any file reached.
std::vector<v1::Coverage> merge_coverage(const Reports& reports);

// The states or the transitions that were reached, and how many there are.
std::pair<uint32_t, uint32_t> reached(const v1::Coverage& coverage, bool of_states);

}  // namespace sinew::cli
