#pragma once

#include <stop_token>

#include "client/cli/commands.hpp"
#include "client/library/client.hpp"

namespace sinew::cli {

// Through the project's daemon if it would do the same, and otherwise in this process. The last event is a summary,
// unless it is stopped.
void run_build(const std::string& root, const Arguments& arguments, const client::Client::OnEvent& on_event,
               const std::stop_token& stop);

}  // namespace sinew::cli
