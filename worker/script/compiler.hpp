#pragma once

#include "worker/script/bytecode.hpp"
#include "worker/script/syntax.hpp"

namespace sinew::script {

// Fills in the functions of a module that has its path. Throws InputError.
void compile(const ScriptSyntax& script, const Library& library, Module& module);

}  // namespace sinew::script
