#pragma once

#include "worker/runtime/mixer.hpp"

// What an authority tells its followers. docs/runtime.md has the layout.
namespace sinew::runtime {

// Appends what has changed since the last call, which may be nothing.
void write_changes(Status& status, std::string& out);

// Appends all that a new follower needs.
void write_snapshot(const Status& status, const Mixer& mixer, std::string& out);

// A snapshot takes effect at once, and changes of state in the next update. Throws InputError, and then changes
// nothing.
void read_message(std::string_view message, Status& status, Mixer& mixer);

}  // namespace sinew::runtime
