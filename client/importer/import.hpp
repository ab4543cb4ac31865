#pragma once

#include "worker/base/sources.hpp"
#include "worker/rig/model.hpp"

namespace sinew::importer {

// Reads a model with Assimp, which sees files only through `sources`. Throws std::exception.
rig::Model import_model(Sources& sources, const std::string& path, const rig::ReadRequest& request,
                        Diagnostics& warnings);

}  // namespace sinew::importer
