#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "worker/jobs/options.hpp"

// Each command returns its exit status. A fault that is not in the user's files is thrown as a std::exception.
namespace sinew::cli {

// Empty or 0 where the flag was not given.
struct Arguments {
  std::string folder;
  std::string file;
  std::string out;
  std::string junit;
  std::string cursor;
  std::vector<std::string> paths;
  std::vector<double> times;
  jobs::Options options;
  size_t threads = 0;
  bool json = false;
  bool check = false;
  bool github = false;
  bool no_daemon = false;
  bool poll = false;
  bool dot = false;
  bool tidy = false;
  bool force = false;
};

int build(const Arguments& arguments);
int watch(const Arguments& arguments);
int stop(const Arguments& arguments);
int status(const Arguments& arguments);
int why(const Arguments& arguments);
int init(const Arguments& arguments);
int convert(const Arguments& arguments);
int inspect(const Arguments& arguments);
int pose(const Arguments& arguments);
int decompile(const Arguments& arguments);
int lint(const Arguments& arguments);
int run(const Arguments& arguments);

}  // namespace sinew::cli
