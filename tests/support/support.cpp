#include "tests/support/support.hpp"

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "server/build/guids.hpp"

namespace sinew::test {

std::string Random::damage(std::string bytes) {
  if (below(8) == 0) return bytes.substr(0, below(bytes.size()));
  for (size_t edits = 1 + below(3); edits > 0 && !bytes.empty(); --edits) {
    const size_t at = below(bytes.size());
    switch (below(4)) {
      case 0: bytes.erase(at, 1 + below(6)); break;
      case 1: bytes.insert(at, bytes.substr(below(bytes.size()), 1 + below(12))); break;
      case 2: bytes[at] = "0123456789-e"[below(12)]; break;
      default: bytes[at] = static_cast<char>(below(256));
    }
  }
  return bytes;
}

ScratchFolder::ScratchFolder() : m_path(std::filesystem::canonical(testing::TempDir()) / "sinew-XXXXXX") {
  if (mkdtemp(m_path.data()) == nullptr) throw std::runtime_error("no scratch folder");
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(m_path, ignored);
}

void ScratchFolder::write(const std::string& name, const std::string& content) const {
  std::filesystem::create_directories(std::filesystem::path(*this / name).parent_path());
  std::ofstream(*this / name, std::ios::binary) << content;
}

std::string read_file(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) throw std::runtime_error("cannot read " + path);
  return (std::ostringstream() << file.rdbuf()).str();
}

std::string replaced(std::string text, const std::string& from, const std::string& to) {
  if (text.find(from) == std::string::npos) throw std::runtime_error("the text does not hold " + from);
  for (size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size())
    text.replace(at, from.size(), to);
  return text;
}

std::string summary(const Diagnostic& d) {
  return to_string(d.location) + ": " + d.message + " [" + d.code + "] " + d.hint;
}

std::vector<std::string> summaries(const Diagnostics& diagnostics) {
  std::vector<std::string> lines;
  for (const Diagnostic& diagnostic : diagnostics) lines.push_back(summary(diagnostic));
  return lines;
}

std::string fault_of(const std::function<void()>& work) {
  try {
    work();
  } catch (const InputError& fault) {
    return summary(fault.diagnostic());
  }
  return {};
}

std::string guid_for(const std::string& name) { return build::derive_guid("", name); }

JobOutput run_job(const std::string& source, const Files& files,
                  const std::map<std::string, jobs::OptionValue>& options) {
  struct Collector final : jobs::Artifacts {
    ByteSink& open(const std::string& name) override { return sinks[name]; }
    void report(const jobs::ClipReport& clip) override { reports.push_back(clip); }
    std::string guid_of(const std::string& name) override { return guid_for(name); }
    void require(const jobs::Requirement& requirement) override { requirements.push_back(requirement); }
    std::map<std::string, StringSink> sinks;
    std::vector<jobs::Requirement> requirements;
    std::vector<jobs::ClipReport> reports;
  };
  jobs::Job job{.kind = jobs::kind_of_source(source).value(), .source = source};
  for (const auto& [name, value] : options) job.options.set(*jobs::find_option(name), value);
  MemorySources sources(files);
  Collector collector;
  JobOutput output{.diagnostics = jobs::run(job, sources, collector),
                   .reports = collector.reports,
                   .requirements = collector.requirements};
  for (const auto& [name, sink] : collector.sinks) {
    if (!has_errors(output.diagnostics)) output.artifacts[name] = sink.text();
  }
  return output;
}

}  // namespace sinew::test
