#pragma once

#include <map>
#include <string>

#include "sinew/v1/build.pb.h"
#include "worker/base/diagnostic.hpp"

namespace sinew::cli {

// If asked for, and by itself in GitHub Actions.
bool wants_annotations(bool is_asked_for);

// One line for GitHub Actions to show beside the code.
std::string github_annotation(const Diagnostic& diagnostic);

// One test case a scenario, and one for each other source.
void write_junit(const std::string& argument, const std::string& title,
                 const std::map<std::string, v1::SourceReport>& reports, double seconds);

// Why a report must not go there; empty if it may. It is easy to leave out its name, so that a source takes its place.
std::string check_junit_place(const std::string& path);

}  // namespace sinew::cli
