#include "worker/formats/image/textures.hpp"

#include <fmt/core.h>
#include <stb_image.h>
#include <stb_image_write.h>

#include <memory>

#include "worker/base/path.hpp"
#include "worker/base/text.hpp"
#include "worker/rig/limits.hpp"

namespace sinew::image {
namespace {

constexpr int k_longest_side = 8192;
constexpr size_t k_largest_image = size_t{256} << 20;

struct Pixels {
  std::unique_ptr<stbi_uc, decltype(&stbi_image_free)> data{nullptr, &stbi_image_free};
  int width = 0;
  int height = 0;
};

Pixels decode(std::string_view file, int channels) {
  const auto* bytes = reinterpret_cast<const stbi_uc*>(file.data());
  const auto size = static_cast<int>(file.size());
  Pixels pixels;
  if (stbi_info_from_memory(bytes, size, &pixels.width, &pixels.height, nullptr) == 0) return pixels;
  const auto fits = [](int side) { return side != 0 && side >= -k_longest_side && side <= k_longest_side; };
  if (!fits(pixels.width) || !fits(pixels.height)) return pixels;  // A top-down BMP has a negative height.
  pixels.data.reset(stbi_load_from_memory(bytes, size, &pixels.width, &pixels.height, nullptr, channels));
  return pixels;
}

void copy_to_alpha(const Pixels& grey, const Pixels& colour) {
  for (int y = 0; y < colour.height; ++y) {
    for (int x = 0; x < colour.width; ++x) {
      colour.data.get()[4 * (y * colour.width + x) + 3] =
          grey.data.get()[y * grey.height / colour.height * grey.width + x * grey.width / colour.width];
    }
  }
}

std::string to_png(const Pixels& pixels) {
  std::string file;
  const auto append = [](void* out, void* bytes, int size) {
    static_cast<std::string*>(out)->append(static_cast<const char*>(bytes), static_cast<size_t>(size));
  };
  stbi_write_png_to_func(append, &file, pixels.width, pixels.height, 4, pixels.data.get(), 0);
  return file;
}

}  // namespace

std::string_view media_type(std::string_view bytes) {
  if (bytes.starts_with("\x89PNG\r\n\x1A\n")) return "image/png";
  return bytes.starts_with("\xFF\xD8\xFF") ? "image/jpeg" : "";
}

std::optional<size_t> Textures::add(const std::string& name, std::string_view embedded, const std::string& alpha_map) {
  const auto [known, is_new] = m_known.try_emplace({name, alpha_map});
  if (!is_new) return known->second;
  std::optional<std::string> file = embedded.empty() ? fetch(name) : std::string(embedded);
  if (!file) return std::nullopt;

  const std::optional<std::string> alpha = alpha_map.empty() ? std::nullopt : fetch(alpha_map);
  if (alpha || media_type(*file).empty()) {
    constexpr std::string_view k_unreadable = "is no PNG, JPEG, BMP or TGA image of at most 8192 pixels a side";
    const Pixels colour = decode(*file, 4);
    const Pixels grey = alpha ? decode(*alpha, 1) : Pixels();
    if (alpha && !grey.data) warn(alpha_map, k_unreadable);
    if (!colour.data) {
      warn(name, k_unreadable);
      return std::nullopt;
    }
    if (grey.data) copy_to_alpha(grey, colour);
    file = to_png(colour);
  }
  m_bytes += file->size();
  if (m_bytes > rig::k_largest_file) {
    throw InputError("limit", {m_model_path},
                     fmt::format("the textures are larger than the limit of {} MiB", rig::k_largest_file >> 20));
  }
  m_images.push_back(std::move(*file));
  return known->second = m_images.size() - 1;
}

std::optional<std::string> Textures::fetch(const std::string& name) {
  const std::string bare = name.substr(name.find_last_of("/\\") + 1);
  for (const std::string& written : {name, bare, ascii_lower(bare)}) {
    const std::optional<std::string> path = resolve_path(folder_of(m_model_path), written);
    if (!path || *path != printable(*path)) continue;
    if (std::optional<std::string> bytes = m_sources.read(*path, k_largest_image)) return bytes;
  }
  warn(name, "is missing");
  return std::nullopt;
}

void Textures::warn(const std::string& name, std::string_view problem) {
  m_warnings.push_back(warning("texture", {m_model_path},
                               fmt::format("the texture `{}` {}, and is left out", shorten(name, 120), problem)));
}

}  // namespace sinew::image
