#include "worker/formats/unity/object_writer.hpp"

#include "worker/formats/unity/references.hpp"

namespace sinew::unity {

std::string OutputFile::reference(const controller::Link& link) const { return reference_text(locate(link)); }

void OutputFile::write(ByteSink& sink) const {
  constexpr size_t k_piece = size_t{256} << 10;
  std::string text(k_file_header);
  for (const auto& [id, object] : objects) {
    text += object;
    if (text.size() < k_piece) continue;
    sink.write(text);
    text.clear();
  }
  sink.write(text);
}

void put_mask(OutputFile& file, const controller::Mask& mask, FileId id, std::string_view name) {
  std::string& out = file.objects[id];
  put_object_head(out, ClassId::avatar_mask, id, name);
  out += "  m_Mask: ";
  for (const bool is_on : mask.parts) out += is_on ? "01000000" : "00000000";
  out += '\n';
  // An empty list lets every transform through.
  const decltype(mask.paths) none = {{controller::k_no_object, false}};
  put_list(out, "m_Elements", mask.paths.empty() && !mask.passes_transforms ? none : mask.paths,
           [&](const auto& element) {
             put(out, "  - m_Path: {}\n    m_Weight: {}\n", scalar(element.first), flag(element.second));
           });
}

void put_script_object(OutputFile& file, FileId id, const controller::Behaviour& behaviour, std::string_view name) {
  YamlNode fields = behaviour_head(reference_node(behaviour.script), name);
  if (!name.empty()) fields.set("m_ObjectHideFlags", "0");
  const size_t head_size = fields.children.size();
  for (const YamlNode& field : behaviour.fields.children) {
    YamlNode* own = fields.find(field.key);
    (own != nullptr && own < fields.children.data() + head_size ? *own : fields.children.emplace_back()) = field;
  }
  std::string& out = file.objects[id];
  put(out, "--- !u!114 &{}\nMonoBehaviour:\n", id);
  for (const YamlNode& field : fields.children) put_entry(out, field, 2);
}

}  // namespace sinew::unity
