#pragma once

#include <list>

#include "server/os/file.hpp"
#include "sinew/v1/types.pb.h"
#include "worker/jobs/job.hpp"

namespace sinew::cli {

// The files of a conversion, for the output that the user named. Nothing appears until everything is written.
class OutputFiles final : public jobs::Artifacts {
 public:
  OutputFiles(std::string out, bool is_unit);

  ByteSink& open(const std::string& name) override;
  void report(const jobs::ClipReport& clip) override;

  // `inputs` are real paths that must not be replaced. Throws InputError.
  void commit(const std::vector<std::string>& inputs);

  std::vector<v1::ClipReport> reports;

 private:
  std::string m_out;
  std::string m_folder;
  bool m_is_unit;
  std::list<std::pair<std::string, os::StagedFile>> m_files;
};

}  // namespace sinew::cli
