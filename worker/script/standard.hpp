#pragma once

#include "worker/script/library.hpp"

namespace sinew::script {

// Rhai's own functions.
Library standard_library();

void add_number_functions(Library& library);
void add_string_functions(Library& library);
void add_array_functions(Library& library);
void add_map_functions(Library& library);

// Anything but `true` counts as failing a test.
inline bool is_true(const Value& value) { return value.is(Type::boolean) && value.boolean(); }

}  // namespace sinew::script
