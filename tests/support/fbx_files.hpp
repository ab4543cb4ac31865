#pragma once

#include <string>

#include "worker/rig/model.hpp"

// Small FBX files, written as text and turned into binary where a test wants that too.
namespace sinew::test {

// Collects objects and connections of version 7400. Properties are `name: numbers`, split by semicolons.
class FbxFile {
 public:
  // Returns the object's id.
  int add(const std::string& kind, const std::string& name, const std::string& type, int parent,
          const std::string& properties = "", const std::string& body = "");
  int add_node(const std::string& name, int parent, const std::string& properties) {
    return add("Model", name, "LimbNode", parent, properties);
  }
  void connect(int child, int parent, const std::string& property = "");

  // A take at 30 frames a second with one layer, whose id this returns.
  int add_take(const std::string& name, double first_frame, double last_frame);

  // One curve for each of `curves`, which hold what `fbx_keys` gives; an empty one is left out.
  void animate(int layer, int owner, const std::string& property, const std::vector<std::string>& curves);

  std::string text() const;

  std::string settings = "UnitScaleFactor: 100";
  int last_take = 0;

 private:
  std::string m_objects;
  std::string m_connections;
  int m_last_id = 100;
};

std::string fbx_array(const std::string& name, const std::vector<double>& numbers);

// Keys on these frames, which all share their flags and four numbers of data.
std::string fbx_keys(const std::vector<double>& frames, const std::vector<double>& values, int flags = 4,
                     const std::vector<double>& data = {0, 0, 0, 0});

// Arrays are compressed.
std::string to_binary_fbx(const std::string& text, uint32_t version);

// With each clip as a take, in centimetres.
std::string to_fbx(const rig::Model& model);

}  // namespace sinew::test
