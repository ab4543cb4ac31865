#include "server/queue/log.hpp"

#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>

namespace sinew::queue {

void log(Level level, std::string_view event, const nlohmann::ordered_json& fields) {
  static const std::shared_ptr<spdlog::logger> logger = [] {
    auto made = std::make_shared<spdlog::logger>("", std::make_shared<spdlog::sinks::stderr_sink_mt>());
    made->set_pattern(R"({"time":"%Y-%m-%dT%H:%M:%S.%eZ","level":"%l",%v)", spdlog::pattern_time_type::utc);
    return made;
  }();
  nlohmann::ordered_json line = {{"event", event}};
  line.update(fields);
  logger->log(level, "{}", line.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace).substr(1));
}

}  // namespace sinew::queue
