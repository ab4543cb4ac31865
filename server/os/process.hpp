#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace sinew::os {

uint32_t process_id();
std::string current_folder();
std::string program_folder();
std::string host_name();
std::optional<std::string> environment(const char* name);

// Those that this process may run on.
size_t processor_count();

// A folder that only this user can enter, made if need be: $SINEW_RUNTIME_DIR, or else /tmp/sinew-UID.
// Throws if it is someone else's or open to others.
std::string private_folder();

// Where the user's own settings go: $XDG_CONFIG_HOME/sinew, or else ~/.config/sinew.
std::string settings_folder();

// The last of them is for this user alone.
void make_private_folders(const std::string& path);

// From standard input. A terminal is prompted, and does not show what is typed.
std::string read_hidden_line(const std::string& prompt);

// Whether it is an IPv4 or IPv6 address, written in numbers, that never leaves this machine.
bool is_loopback_number(const std::string& host);

// Lets a listening socket take a port that has just been closed.
void reuse_address(int socket);

// Whether something accepts connections on this Unix socket.
bool is_listening(const std::string& socket_path);
void restrict_to_owner(const std::string& path);

// A program that runs on by itself, in a session of its own, with its standard error in `error_file`.
class DetachedProcess {
 public:
  DetachedProcess(const std::vector<std::string>& command, const std::string& error_file);
  bool has_exited();

 private:
  int m_id = 0;
  bool m_has_exited = false;
};

// Does nothing where there is no desktop.
void show_in_browser(const std::string& path);

// Takes over SIGINT, SIGTERM and SIGHUP. Call it before any thread starts.
void hold_stop_signals();

// Waits for one of those signals, or for request_stop, and returns its number.
int wait_for_stop();
void request_stop();

// Requests a stop when the program that feeds standard input goes away. Does nothing unless that is a pipe or socket.
void stop_when_input_closes();

// Nothing unless standard error is a terminal.
std::optional<size_t> terminal_width();

// For a long-lived process: gives memory that is free back to the system.
void release_free_memory();

// Makes the allocator keep freed memory for reuse. Faulting in fresh pages would cost more than converting a clip.
void keep_free_memory();

// For a program with hundreds of threads, each of which would otherwise keep free memory in a heap of its own.
void share_heaps();

}  // namespace sinew::os
