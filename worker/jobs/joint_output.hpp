#pragma once

#include "worker/jobs/clip_job.hpp"
#include "worker/jobs/formats.hpp"
#include "worker/jobs/report.hpp"
#include "worker/rig/placing.hpp"

namespace sinew::jobs {

// Makes the outputs whose curves move a model's own joints. Everything here throws InputError and Cancelled.
class JointOutput {
 public:
  // Takes the appearance of `body`, which must outlive this.
  JointOutput(Asset& body, const Options& options, std::span<const ClipJob> jobs, const Context& context);

  // With Y up, scaled, and with a root for extracted motion. Its clips are those added so far.
  rig::Model model;

  // For a glTF file.
  ClipReport add_to_model(const ClipJob& job);

  // In a format that has one clip a file.
  ClipReport write(const ClipJob& job, Format format, ByteSink& sink);

 private:
  struct Prepared {
    rig::Clip clip;
    ClipReport report;
  };

  Prepared place(const Motion& motion);
  rig::Clip reference_of(const ClipJob& job);
  Prepared prepare(const ClipJob& job, Format format);
  rig::Clip reduce(const ClipJob& job, Prepared& prepared, rig::Interpolation interpolation) const;
  void add_error(const rig::Clip& written, Prepared& prepared) const;
  void write_anim(const ClipJob& job, Format format, Prepared& prepared, ByteSink& sink);
  const rig::BodyJoints& body_joints();

  Asset& m_body;
  const Context& m_context;
  rig::Reframing m_reframing;
  rig::RootMotion m_root_motion;
  double m_metre;
  std::optional<rig::BodyJoints> m_body_joints;
};

}  // namespace sinew::jobs
