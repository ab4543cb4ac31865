// The far side of worker/formats/assimp/protocol.hpp.
#include "client/importer/import.hpp"
#include "server/os/child.hpp"
#include "worker/formats/assimp/protocol.hpp"
#include "worker/formats/gltf/writer.hpp"

namespace sinew::importer {
namespace {

using assimp::Message;

class JobSources final : public Sources {
 public:
  explicit JobSources(Helper& job) : m_job(job) {}

  std::unique_ptr<ByteStream> open(const std::string& path) override {
    const auto [entry, is_new] = m_files.try_emplace(path);
    if (is_new) {
      assimp::send(m_job, Message::read, path);
      std::optional<assimp::Received> answer = assimp::receive(m_job);
      if (answer && answer->message == Message::file) entry->second = std::move(answer->bytes);
    }
    return entry->second ? std::make_unique<MemoryStream>(*entry->second) : nullptr;
  }

 private:
  Helper& m_job;
  std::map<std::string, std::optional<std::string>> m_files;
};

void serve(Helper& job) try {
  const std::optional<assimp::Received> start = assimp::receive(job);
  if (!start) return;
  JobSources sources(job);
  Diagnostics warnings;
  StringSink glb;
  gltf::write(
      import_model(sources, start->bytes, {.appearance = start->message == Message::start_with_appearance}, warnings),
      gltf::Container::binary, start->bytes, glb);
  for (const Diagnostic& warning : warnings) assimp::send(job, Message::warning, warning.message);
  assimp::send(job, Message::model, glb.text());
} catch (const std::exception& fault) {
  assimp::send(job, Message::fault, fault.what());
}

}  // namespace
}  // namespace sinew::importer

int main() try {
  sinew::importer::serve(*sinew::os::become_helper());
  return 0;
} catch (const std::exception&) {
  return 1;
}
