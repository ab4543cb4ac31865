#pragma once

#include "tests/support/conversions.hpp"
#include "worker/rig/reduction.hpp"
#include "worker/rig/simd.hpp"

// After the choice of targets.
#include <hwy/targets.h>

namespace sinew::test {

// Of an option such as `legs`, each as its flag takes it.
inline jobs::Records entries(std::string_view option, const std::vector<std::string>& texts) {
  jobs::Records records;
  for (const std::string& text : texts)
    EXPECT_EQ(read_entry(*jobs::find_option(option), text, records.emplace_back()), std::nullopt);
  return records;
}

inline rig::Model with_effects(const rig::Model& model, const Settings& options) {
  return played("a.glb", {{"a.glb", to_glb(model)}}, options);
}

}  // namespace sinew::test
