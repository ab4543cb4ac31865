#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <functional>
#include <map>
#include <random>
#include <string>

#include "worker/base/sources.hpp"
#include "worker/jobs/job.hpp"

namespace sinew::test {

using Files = std::map<std::string, std::string>;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

// The same numbers with every standard library, unlike its distributions.
class Random {
 public:
  explicit Random(uint32_t seed) : m_engine(seed) {}
  size_t below(size_t end) { return m_engine() % end; }
  double between(double low, double high) {
    return low + (high - low) * static_cast<double>(m_engine()) / 4294967296.0;
  }

  // A few random deletions, copies and overwrites, or a cut.
  std::string damage(std::string bytes);

 private:
  std::mt19937 m_engine;
};

class ScratchFolder {
 public:
  ScratchFolder();
  ~ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;

  const std::string& path() const { return m_path; }
  std::string operator/(const std::string& name) const { return m_path + "/" + name; }
  void write(const std::string& name, const std::string& content) const;

 private:
  std::string m_path;
};

std::string read_file(const std::string& path);
std::string replaced(std::string text, const std::string& from, const std::string& to);

// As "file:line:column: message [code] hint".
std::string summary(const Diagnostic& diagnostic);
std::vector<std::string> summaries(const Diagnostics& diagnostics);

// The summary of the InputError that `work` throws; empty if it throws none.
std::string fault_of(const std::function<void()>& work);

struct JobOutput {
  Files artifacts;
  Diagnostics diagnostics;
  std::vector<jobs::ClipReport> reports;
  std::vector<jobs::Requirement> requirements;
};

// That which `run_job` gives an artifact.
std::string guid_for(const std::string& name);

JobOutput run_job(const std::string& source, const Files& files,
                  const std::map<std::string, jobs::OptionValue>& options = {});

// A script's first lines, which leave `aac`, `controller` and `layer`. What follows starts on line 2.
inline const std::string k_preamble =
    "let aac = AnimatorAsCode(); aac.system_name(\"S\"); aac.asset_key(\"K_\"); "
    "let controller = aac.new_controller(); let layer = controller.layer(\"Base\");\n";

}  // namespace sinew::test
