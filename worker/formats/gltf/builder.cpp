#include "worker/formats/gltf/builder.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "worker/base/base64.hpp"
#include "worker/base/byte_reader.hpp"

namespace sinew::gltf {
namespace {

void pad(std::string& bytes, char filler) { bytes.resize((bytes.size() + 3) / 4 * 4, filler); }

}  // namespace

size_t Builder::add(const char* list, JsonOut item) {
  root[list].push_back(std::move(item));
  return root[list].size() - 1;
}

size_t Builder::add_view(std::string_view bytes, ViewTarget target) {
  JsonOut view = {{"buffer", 0}, {"byteOffset", m_buffer.size()}, {"byteLength", bytes.size()}};
  if (target != ViewTarget::none) view["target"] = static_cast<int>(target);
  pad(m_buffer.append(bytes), '\0');
  return add("bufferViews", std::move(view));
}

std::string Builder::type_name(size_t width) {
  return width == 1 ? "SCALAR" : (width == 16 ? "MAT4" : fmt::format("VEC{}", width));
}

void Builder::set_bounds(size_t accessor, std::span<const float> numbers, size_t width) {
  std::vector<float> least(numbers.begin(), numbers.begin() + static_cast<ptrdiff_t>(width));
  std::vector<float> most = least;
  for (size_t first = 0; first < numbers.size(); first += width) {
    for (size_t c = 0; c < width; ++c) {
      least[c] = std::min(least[c], numbers[first + c]);
      most[c] = std::max(most[c], numbers[first + c]);
    }
  }
  root["accessors"][accessor].update({{"min", least}, {"max", most}});
}

void Builder::write_binary(ByteSink& sink) {
  constexpr size_t k_chunk_header = 8;
  if (!m_buffer.empty()) add("buffers", {{"byteLength", m_buffer.size()}});
  std::string json = root.dump();
  pad(json, ' ');
  std::string head = "glTF";
  const size_t size = 12 + k_chunk_header + json.size() + (m_buffer.empty() ? 0 : k_chunk_header + m_buffer.size());
  for (const size_t number : {size_t{2}, size, json.size()}) append_bytes(head, static_cast<uint32_t>(number));
  head.append("JSON").append(json);
  if (!m_buffer.empty()) {
    append_bytes(head, static_cast<uint32_t>(m_buffer.size()));
    head.append("BIN\0", 4);
  }
  sink.write(head);
  sink.write(m_buffer);
}

void Builder::write_text(ByteSink& sink) {
  if (!m_buffer.empty()) {
    add("buffers",
        {{"byteLength", m_buffer.size()}, {"uri", "data:application/octet-stream;base64," + to_base64(m_buffer)}});
  }
  sink.write(root.dump(1) + "\n");
}

}  // namespace sinew::gltf
