#pragma once

#include "sinew/runtime.hpp"
#include "worker/runtime/loose_clip.hpp"

namespace sinew {

struct Controller::Data {
  std::shared_ptr<const runtime::Program> program;
  std::vector<std::string> state_names;
  std::string warnings;
};

struct Clip::Data {
  std::shared_ptr<const runtime::LooseClip> clip;
};

inline int to_number(runtime::Index index) { return index == runtime::k_none ? k_missing : static_cast<int>(index); }

Error to_error(const Diagnostic& diagnostic);

}  // namespace sinew
