#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "client/cli/cues.hpp"
#include "server/remote/address.hpp"
#include "sinew/v1/team.pb.h"
#include "worker/jobs/options.hpp"

// Each command returns its exit status. A fault that is not in the user's files is thrown as a std::exception.
namespace sinew::cli {

struct SimulationArguments {
  std::string model;
  std::string override_name;
  std::optional<std::string> scenario;
  std::vector<Cue> cues;
  std::optional<double> seconds;
  double rate = 60;
  uint64_t seed = 0;
  bool poses = false;
};

// Empty or 0 where the flag was not given.
struct Arguments {
  std::string folder;
  std::string file;
  std::string successor;
  std::string out;
  std::string junit;
  std::string cursor;
  std::vector<std::string> paths;
  std::vector<double> times;
  jobs::Options options;
  SimulationArguments simulation;
  std::optional<remote::Address> remote;
  std::optional<remote::Address> server;
  std::optional<bool> writes_defaults;
  v1::TidyRequest tidying;
  double least_coverage = 0;  // Per cent.
  size_t threads = 0;
  uint16_t port = 0;
  bool no_browser = false;
  bool wants_only_news = false;  // No flag sets it.
  bool json = false;
  bool check = false;
  bool github = false;
  bool no_daemon = false;
  bool poll = false;
  bool dot = false;
  bool tidy = false;
  bool force = false;
  bool coverage = false;
};

int build(const Arguments& arguments);
int watch(const Arguments& arguments);
int stop(const Arguments& arguments);
int status(const Arguments& arguments);
int ui(const Arguments& arguments);
int why(const Arguments& arguments);
int config(const Arguments& arguments);
int adopt(const Arguments& arguments);
int init(const Arguments& arguments);
int convert(const Arguments& arguments);
int inspect(const Arguments& arguments);
int pose(const Arguments& arguments);
int decompile(const Arguments& arguments);
int lint(const Arguments& arguments);
int run(const Arguments& arguments);
int test(const Arguments& arguments);
int simulate(const Arguments& arguments);
int cache_stats(const Arguments& arguments);
int cache_tidy(const Arguments& arguments);
int login(const Arguments& arguments);
int logout(const Arguments& arguments);

}  // namespace sinew::cli
