#pragma once

#include <string>
#include <variant>

namespace sinew::project {

// Sets a top-level key in a manifest that has no error, or in a new one. Every other byte stays as it is.
void set_in_manifest(const std::string& root, const std::string& key, const std::variant<bool, std::string>& value);

}  // namespace sinew::project
