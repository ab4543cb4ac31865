#include <absl/time/time.h>
#include <fmt/core.h>

#include <stdexcept>
#include <thread>

#include "client/cli/daemon_link.hpp"
#include "client/cli/json_output.hpp"
#include "client/console/console.hpp"
#include "server/build/history.hpp"
#include "server/os/lock.hpp"
#include "server/os/process.hpp"
#include "server/project/layout.hpp"
#include "worker/base/path.hpp"
#include "worker/base/text.hpp"

namespace sinew::cli {
namespace {

void print_field(std::string_view name, const std::string& value) {
  console::print(fmt::format("{:<12} {}\n", name, printable(value)));
}

void print_fields(std::string_view name, const google::protobuf::RepeatedPtrField<std::string>& values) {
  for (const std::string& value : values) print_field(std::exchange(name, ""), value);
}

// An output folder can lie outside its project, so the project of the current folder is tried too.
std::optional<v1::Explanation> find_explanation(const std::string& path) {
  for (const std::string& start : {std::string(folder_of(path)), os::current_folder()}) {
    const std::string root = project::find_root(start);
    const std::string state = join_path(root, project::k_state_folder);
    if (root.empty() || !os::folder_identity(state)) continue;
    cache::Cache cache(state);
    if (auto explanation = build::explain(cache, os::relative_path(path, root))) return explanation;
  }
  return std::nullopt;
}

}  // namespace

int stop(const Arguments& arguments) {
  using namespace std::chrono_literals;
  const build::DaemonFiles files(project::choose_root(arguments.folder));
  if (!os::LockFile::is_held(files.lock)) {
    console::print_error("No daemon is running for this project\n");
    return console::k_success;
  }
  bool has_asked = false;
  for (const auto deadline = std::chrono::steady_clock::now() + 20s; os::LockFile::is_held(files.lock);) {
    if (std::chrono::steady_clock::now() > deadline)
      throw std::runtime_error("the daemon does not stop; its log is " + files.log);
    // One that is still starting does not listen yet.
    has_asked = has_asked || (os::is_listening(files.socket) && client::Client(address_of(files)).shutdown().ok());
    std::this_thread::sleep_for(2ms);
  }
  return console::k_success;
}

int status(const Arguments& arguments) {
  const build::DaemonFiles files(project::choose_root(arguments.folder));
  const std::optional<RunningDaemon> daemon = find_daemon(files);
  if (arguments.json) {
    console::print(status_json(daemon ? &daemon->status : nullptr, address_of(files), files.log));
  } else if (!daemon) {
    console::print("No daemon is running for this project\n");
  } else {
    const v1::Status& s = daemon->status;
    const auto megabytes = [](uint64_t bytes) { return static_cast<double>(bytes) / (1 << 20); };
    print_field("daemon", fmt::format("version {}, process {}, {} worker threads", s.version(), s.process_id(),
                                      s.worker_threads()));
    print_field(s.watching() == v1::Status::WATCHING_POLLING ? "polling" : "watching", s.root());
    print_field("outputs", s.output_folder());
    print_field("address", address_of(files));
    print_field("subscribers", std::to_string(s.subscribers()));
    print_field("sources",
                fmt::format("{}: {} failing, {} being built", s.sources(), s.failing_sources(), s.busy_sources()));
    print_field("jobs", fmt::format("{} built, {} cached, {} failed, {} dropped", s.jobs().built(), s.jobs().cached(),
                                    s.jobs().failed(), s.dropped_jobs()));
    print_field("cache",
                fmt::format("{:.1f} of {:.0f} MiB", megabytes(s.cache_bytes()), megabytes(s.cache_limit_bytes())));
  }
  return daemon ? console::k_success : console::k_input_error;
}

int ui(const Arguments& arguments) {
  const std::string root = project::choose_root(arguments.folder);
  const absl::StatusOr<std::string> url = find_or_start_daemon(root, arguments).client->open_inspector(arguments.port);
  if (absl::IsUnimplemented(url.status()))
    throw std::runtime_error("the project's daemon is an older version; `sinew stop` ends it");
  if (!url.ok()) throw std::runtime_error(std::string(url.status().message()));
  console::print(*url + "\n");
  console::print_error("The daemon serves this page until `sinew stop`\n");
  if (arguments.no_browser) return console::k_success;
  // Other users can read a command line, so the browser gets the token through a private file.
  const std::string page = build::DaemonFiles(root).page;
  os::write_file(page, fmt::format(R"(<!doctype html><meta http-equiv="refresh" content="0;url={}">)", *url));
  os::show_in_browser(page);
  return console::k_success;
}

int why(const Arguments& arguments) {
  const std::optional<v1::Explanation> explanation = find_explanation(os::real_path(arguments.file));
  if (!explanation) throw std::runtime_error(fmt::format("there is no record of building {}", arguments.file));
  if (arguments.json) {
    console::print(explanation_json(*explanation));
    return console::k_success;
  }
  print_field("source", explanation->source());
  print_field(explanation->failed() ? "failed" : (explanation->was_cached() ? "from cache" : "built"),
              absl::FormatTime("%Y-%m-%d %H:%M:%S", absl::FromUnixSeconds(explanation->time()), absl::LocalTimeZone()));
  print_fields("because", explanation->reasons());
  print_fields("read", explanation->inputs());
  print_fields("looked for", explanation->missing_inputs());
  print_fields("outputs", explanation->outputs());
  print_fields("keys", explanation->keys());
  return console::k_success;
}

}  // namespace sinew::cli
