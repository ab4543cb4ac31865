#pragma once

#include <map>
#include <optional>
#include <string>

#include "worker/base/sources.hpp"
#include "worker/rig/mesh.hpp"

namespace sinew::image {

// "image/png" or "image/jpeg"; empty for any other kind of file.
std::string_view media_type(std::string_view bytes);

// Collects a model's textures as PNG or JPEG files. One that is missing or unreadable is a warning, since the model
// is still of use without it.
class Textures {
 public:
  Textures(Sources& sources, const std::string& model_path, rig::Appearance& appearance, Diagnostics& warnings)
      : m_sources(sources), m_model_path(model_path), m_images(appearance.images), m_warnings(warnings) {}

  // Returns the image's index. Without `embedded` bytes, it is looked for at `name`, and then beside the model, because
  // models often hold paths from their author's machine. An `alpha_map` is a second image whose brightness becomes
  // alpha.
  std::optional<size_t> add(const std::string& name, std::string_view embedded = {}, const std::string& alpha_map = {});

 private:
  std::optional<std::string> fetch(const std::string& name);
  void warn(const std::string& name, std::string_view problem);

  Sources& m_sources;
  const std::string& m_model_path;
  std::vector<std::string>& m_images;
  Diagnostics& m_warnings;
  std::map<std::pair<std::string, std::string>, std::optional<size_t>> m_known;
  size_t m_bytes = 0;
};

}  // namespace sinew::image
