#pragma once

#include "sinew/v1/types.pb.h"
#include "worker/base/diagnostic.hpp"

namespace sinew::build {

// Makes every text valid UTF-8, as Protocol Buffers require.
v1::Diagnostic to_message(const Diagnostic& diagnostic);
Diagnostic from_message(const v1::Diagnostic& message);

}  // namespace sinew::build
