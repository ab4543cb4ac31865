#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "worker/base/stream.hpp"

// Assimp runs in a program of its own, so that a file which crashes it takes nothing else down. The job sends `start`.
// The program asks for each file that it needs, so that all its reads are the job's, and ends with a model or a fault.
namespace sinew::assimp {

inline constexpr std::string_view k_program = "sinew-import";

enum class Message : char {
  start = 'S',                  // With the model's path.
  start_with_appearance = 'A',  // Likewise.
  read = 'R',                   // With a project path. The answer is `file` or `no_file`.
  file = 'F',
  no_file = 'N',
  warning = 'W',
  model = 'M',  // As GLB.
  fault = 'E',
};

struct Received {
  Message message;
  std::string bytes;
};

void send(ByteSink& sink, Message message, std::string_view bytes);

// Nothing if the other side has gone or makes no sense.
std::optional<Received> receive(ByteStream& stream);

}  // namespace sinew::assimp
