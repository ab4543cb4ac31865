#pragma once

#include "worker/script/library.hpp"

namespace sinew::script {

// Rhai's own functions.
Library standard_library();

void add_number_functions(Library& library);
void add_string_functions(Library& library);
void add_collection_functions(Library& library);

}  // namespace sinew::script
