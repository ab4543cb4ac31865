#pragma once

#include "worker/base/diagnostic.hpp"
#include "worker/controller/field.hpp"
#include "worker/jobs/options.hpp"

namespace sinew::jobs {

// A clip that a script wants from a model. It is converted by a job of its own, with its own place in the cache, and
// goes beside the script's other outputs.
struct Requirement {
  std::string model;
  std::string stem;           // Of its file.
  controller::Field options;  // As the script gave them.
  Location origin;
};

// Throws InputError, at the requirement's origin.
Options read_options(const Requirement& requirement);

}  // namespace sinew::jobs
