#pragma once

#include <memory>
#include <stop_token>
#include <string>

#include "worker/base/sources.hpp"

// The two ends of a job's connection to a helper program.
namespace sinew::os {

// Starts a program that lies beside this one. Null if it cannot be started. A stop request ends the connection.
std::unique_ptr<Helper> start_helper(const std::string& program, const std::stop_token& stop = {});

// Called by that program: limits it to two minutes of processor time and 8 GiB of memory.
std::unique_ptr<Helper> become_helper();

}  // namespace sinew::os
