#include "worker/formats/assimp/reader.hpp"

#include <fmt/core.h>

#include "worker/base/path.hpp"
#include "worker/base/text.hpp"
#include "worker/formats/assimp/protocol.hpp"
#include "worker/formats/gltf/reader.hpp"
#include "worker/rig/limits.hpp"

namespace sinew::assimp {
namespace {

rig::Model from_glb(std::string bytes, const std::string& path, const rig::ReadRequest& request,
                    Diagnostics& warnings) {
  std::map<std::string, std::string> files;
  files[path] = std::move(bytes);
  MemorySources converted(std::move(files));
  rig::Model model = gltf::read(converted, path, request, warnings);
  model.declares_y_up = extension_of(path) == ".dae" || extension_of(path) == ".zae";
  return model;
}

}  // namespace

std::string_view version() { return SINEW_ASSIMP_VERSION; }

rig::Model read(Sources& sources, const std::string& path, const rig::ReadRequest& request, Diagnostics& warnings) {
  constexpr size_t k_most_reads = 10'000;
  refuse_lfs_pointer(sources.read_required(path, rig::k_largest_file), path, "import-failed");
  const std::unique_ptr<Helper> helper = sources.start_helper(std::string(k_program));
  if (!helper) {
    throw InputError("import-failed", {path},
                     fmt::format("this format needs the program `{}`, which cannot be started", k_program),
                     "it is installed beside `sinew`");
  }
  send(*helper, request.appearance ? Message::start_with_appearance : Message::start, path);
  for (size_t reads = 0; reads < k_most_reads; ++reads) {
    std::optional<Received> received = receive(*helper);
    if (!received) break;
    auto& [message, bytes] = *received;
    if (message == Message::model) return from_glb(std::move(bytes), path, request, warnings);
    if (message == Message::fault)
      throw InputError("import-failed", {path}, "Assimp cannot read this: " + printable(shorten(bytes, 300)));
    if (message == Message::warning) {
      warnings.push_back(warning("texture", {path}, printable(bytes)));
      continue;
    }
    const bool is_allowed = resolve_path("", bytes) == bytes && bytes == printable(bytes);
    const std::optional<std::string> file = is_allowed ? sources.read(bytes, rig::k_largest_file) : std::nullopt;
    send(*helper, file ? Message::file : Message::no_file, file ? *file : std::string_view());
  }
  throw InputError("import-failed", {path}, "Assimp crashed on this file, or ran past its limits of time and memory",
                   "export the model as FBX or glTF");
}

}  // namespace sinew::assimp
