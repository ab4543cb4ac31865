#include "server/build/job_spec.hpp"

#include <fmt/core.h>

#include "server/build/guids.hpp"
#include "worker/base/cancellation.hpp"
#include "worker/base/path.hpp"
#include "worker/base/text.hpp"

namespace sinew::build {
namespace {

using Messages = google::protobuf::RepeatedPtrField<v1::JobOption>;

[[noreturn]] void refuse(std::string problem) { throw InputError("server", {}, std::move(problem)); }

void fill(Messages& messages, const jobs::Options& options);

struct OptionWriter {
  void operator()(double number) const { message.add_numbers(number); }
  void operator()(const std::string& text) const { message.add_texts(text); }
  void operator()(const jobs::Options& record) const { fill(*message.add_records()->mutable_options(), record); }

  void operator()(const jobs::NameTable::value_type& entry) const {
    message.add_texts(entry.first);
    message.add_texts(entry.second);
  }

  template <std::ranges::range Items>
  void operator()(const Items& items) const {
    for (const auto& item : items) (*this)(item);
  }

  v1::JobOption& message;
};

void fill(Messages& messages, const jobs::Options& options) {
  for (const auto& [name, value] : options.values()) {
    v1::JobOption& message = *messages.Add();
    message.set_name(std::string(name));
    std::visit(OptionWriter{message}, value);
    const Location origin = options.origin_of(name, "");
    message.set_file(origin.file);
    message.set_line(origin.line);
    message.set_column(origin.column);
  }
}

jobs::Options options_of(const Messages& messages, jobs::Scope place);

struct OptionReader {
  void operator()(bool& flag) const { flag = !message.numbers().empty() && message.numbers(0) != 0; }
  void operator()(double& number) const { number = message.numbers().empty() ? 0 : message.numbers(0); }
  void operator()(std::string& text) const { text = message.texts().empty() ? "" : message.texts(0); }
  void operator()(jobs::TextList& list) const { list.assign(message.texts().begin(), message.texts().end()); }
  void operator()(jobs::NumberList& list) const { list.assign(message.numbers().begin(), message.numbers().end()); }

  void operator()(jobs::NameTable& table) const {
    for (int i = 0; i + 1 < message.texts_size(); i += 2) table[message.texts(i)] = message.texts(i + 1);
  }

  void operator()(jobs::Records& records) const {
    for (const v1::JobOption::Record& record : message.records())
      records.push_back(options_of(record.options(), option.entries));
  }

  const v1::JobOption& message;
  const jobs::OptionInfo& option;
};

jobs::Options options_of(const Messages& messages, jobs::Scope place) {
  jobs::Options options;
  for (const v1::JobOption& message : messages) {
    const jobs::OptionInfo* option = jobs::find_option(message.name(), place);
    if (option == nullptr) refuse(fmt::format("`{}` is not an option", shorten(message.name())));
    jobs::OptionValue value = option->default_value;
    std::visit(OptionReader{message, *option}, value);
    if (std::optional<std::string> problem = jobs::check_option(*option, value)) refuse(std::move(*problem));
    options.set(*option, std::move(value), {message.file(), message.line(), message.column()});
  }
  return options;
}

class SpecSources final : public WitnessedSources {
 public:
  SpecSources(const SpecInputs& inputs, const FetchBlob& fetch, const std::stop_token& given)
      : WitnessedSources(given), m_inputs(inputs), m_fetch(fetch) {}

  std::unique_ptr<ByteStream> open(const std::string& path) override {
    throw_if_cancelled(stop);
    if (resolve_path("", path) != path) return nullptr;
    const std::optional<cache::Digest> digest = cache::Digest::from_bytes(m_read[path] = m_inputs(path));
    if (!digest) return nullptr;
    // A model is opened once for each clip that a scenario takes from it.
    if (!m_latest || m_latest->digest != *digest) m_latest = std::make_shared<const cache::Blob>(m_fetch(*digest));
    return cache::stream_of(m_latest);
  }

  std::vector<v1::Input> digests() const override {
    std::vector<v1::Input> list;
    for (const auto& [path, digest] : m_read) {
      list.emplace_back().set_path(path);
      list.back().set_digest(digest);
    }
    return list;
  }

 private:
  const SpecInputs& m_inputs;
  const FetchBlob& m_fetch;
  std::map<std::string, std::string> m_read;
  std::shared_ptr<const cache::Blob> m_latest;
};

}  // namespace

v1::JobSpec to_spec(const jobs::Job& job) {
  v1::JobSpec spec;
  spec.set_version(jobs::version_of_jobs());
  spec.set_kind(static_cast<uint32_t>(job.kind));
  spec.set_source(job.source);
  fill(*spec.mutable_options(), job.options);
  spec.set_is_requested(job.is_requested);
  spec.set_required_as(job.required_as);
  return spec;
}

jobs::Job job_of(const v1::JobSpec& spec) {
  if (spec.kind() > static_cast<uint32_t>(jobs::JobKind::test) || resolve_path("", spec.source()) != spec.source())
    refuse("this is not a job of a project");
  for (const v1::Input& input : spec.inputs()) {
    if (!input.path().starts_with('/') && !input.digest().empty() && !cache::Digest::from_bytes(input.digest()))
      refuse("an input's digest is not one");
    if (input.path().starts_with(k_guid_input) &&
        (input.digest().size() != 32 ||
         input.digest().find_first_not_of("0123456789abcdefABCDEF") != std::string::npos))
      refuse("a GUID is not one");
  }
  return {static_cast<jobs::JobKind>(spec.kind()), spec.source(), options_of(spec.options(), jobs::Scope::rule),
          spec.is_requested(), spec.required_as()};
}

SpecInputs::SpecInputs(const v1::JobSpec& spec) : m_spec(spec) {
  for (const v1::Input& input : spec.inputs()) m_stated[input.path()] = input.digest();
}

std::string SpecInputs::operator()(const std::string& path) const {
  if (const auto entry = m_stated.find(path); entry != m_stated.end()) return std::string(entry->second);
  if (!path.starts_with(k_guid_input)) return {};
  return derive_guid(m_spec.project_name(), join_path(m_spec.folder(), path.substr(k_guid_input.size())));
}

SpecRun run_spec(const v1::JobSpec& spec, const FetchBlob& fetch, const std::stop_token& stop) {
  const SpecInputs inputs(spec);
  SpecSources sources(inputs, fetch, stop);
  const auto path_of_guid = [&](const std::string& guid) {
    const std::string path = inputs(std::string(k_asset_input) + guid);
    return path.empty() ? std::nullopt : std::optional(path);
  };
  JobRun run = run_job(
      job_of(spec), sources, [&](const std::string& name) { return inputs(std::string(k_guid_input) + name); },
      path_of_guid);
  SpecRun done{.blobs = std::move(run.blobs)};
  *done.response.mutable_result() = std::move(run.result);
  done.response.set_is_repeatable(sources.is_repeatable);
  return done;
}

}  // namespace sinew::build
