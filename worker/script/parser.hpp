#pragma once

#include <string>
#include <string_view>

#include "worker/script/syntax.hpp"

namespace sinew::script {

// Throws InputError at the first fault, naming `path`.
ScriptSyntax parse(std::string_view source, const std::string& path);

}  // namespace sinew::script
