#include "worker/base/version.hpp"

namespace sinew {

std::string_view version() { return SINEW_VERSION; }

}  // namespace sinew
