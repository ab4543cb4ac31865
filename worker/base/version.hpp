#pragma once

#include <string_view>

namespace sinew {

std::string_view version();

}  // namespace sinew
