#pragma once

#include <nlohmann/json.hpp>
#include <span>
#include <string>

#include "worker/base/stream.hpp"

namespace sinew::gltf {

using JsonOut = nlohmann::json;

enum class ViewTarget : uint16_t { none = 0, vertices = 34962, indices = 34963 };

// A document that is being written, with its one buffer. The functions that add something return its index.
class Builder {
 public:
  JsonOut root = {{"asset", {{"version", "2.0"}, {"generator", "Sinew"}}}};

  size_t add(const char* list, JsonOut item);
  size_t add_view(std::string_view bytes, ViewTarget target = ViewTarget::none);

  // `width` numbers an element. For float, uint16_t and uint32_t.
  template <typename Number>
  size_t add_accessor(const std::vector<Number>& numbers, size_t width, ViewTarget target = ViewTarget::none) {
    constexpr int k_type = std::is_same_v<Number, float> ? 5126 : (sizeof(Number) == 2 ? 5123 : 5125);
    return add("accessors", {{"bufferView", add_view(bytes_of(numbers), target)},
                             {"componentType", k_type},
                             {"count", numbers.size() / width},
                             {"type", type_name(width)}});
  }

  // Positions and key times must state their range.
  void set_bounds(size_t accessor, std::span<const float> numbers, size_t width);

  template <typename Number>
  static std::string_view bytes_of(const std::vector<Number>& numbers) {
    return {reinterpret_cast<const char*>(numbers.data()), numbers.size() * sizeof(Number)};
  }

  size_t buffer_size() const { return m_buffer.size(); }
  void write_binary(ByteSink& sink);
  void write_text(ByteSink& sink);

 private:
  static std::string type_name(size_t width);

  std::string m_buffer;
};

}  // namespace sinew::gltf
