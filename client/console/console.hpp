#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "server/os/disk_sources.hpp"

// What the command-line programs share. Results go to standard output, and diagnostics to standard error.
namespace sinew::console {

inline constexpr int k_success = 0;
inline constexpr int k_input_error = 1;
inline constexpr int k_usage_error = 2;

// Both throw std::system_error if the output cannot be written, as on a full disk.
void print(std::string_view text);
void flush();

void print_error(std::string_view text);

// A real path as the user would type it: relative if it lies below the current folder.
std::string shown_path(const std::string& path);

// With its file made relative to the current folder instead of to the project at `root`.
Diagnostic relocated(Diagnostic diagnostic, const std::string& root);
void print_diagnostic(const Diagnostic& diagnostic, const std::string& root);

// A file named on the command line, within the project that it belongs to. Outside any project, it can refer to
// files below the current folder if it lies there, or else below its own.
struct SingleFile {
  os::DiskSources sources;
  std::string path;
  Diagnostics diagnostics;
};

// Runs `work`, prints the diagnostics that it adds or throws, and returns the exit status.
int with_file(const std::string& argument, const std::function<void(SingleFile&)>& work);

// The same for several files, the first being the main one. `work` also gets the path of each, which starts with
// `../` if it lies outside the main one's project.
int with_files(const std::vector<std::string>& arguments,
               const std::function<void(SingleFile&, const std::vector<std::string>&)>& work);

// As `with_files`, but prints nothing.
SingleFile examine(const std::vector<std::string>& arguments,
                   const std::function<void(SingleFile&, const std::vector<std::string>&)>& work);

// The root of the project that a file in this folder belongs to. Both are real paths.
std::string project_of(const std::string& folder);

// Prints a script's controller as Animator As Crab's JSON.
int dump(const std::string& script);

}  // namespace sinew::console
