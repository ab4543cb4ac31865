#pragma once

#include <vector>

#include "server/cache/database.hpp"
#include "worker/jobs/mutex.hpp"

namespace sinew::shared {

// Connections to one database, each lent to one thread at a time. Thread-safe.
class Pool {
 public:
  // Opens the first at once, so that a fault shows at the start. Throws DatabaseError.
  Pool(std::string path, cache::Schema schema, size_t most)
      : m_path(std::move(path)), m_schema(schema), m_unopened(most - 1) {
    m_idle.push_back(open());
  }

  std::unique_ptr<cache::Database> open() const { return std::make_unique<cache::Database>(m_path, m_schema); }

  template <typename Work>
  auto use(Work work) {
    const std::unique_ptr<cache::Database, Returner> database(borrow(), {this});
    return work(*database);
  }

 private:
  struct Returner {
    void operator()(cache::Database* database) const {
      const Lock lock(pool->m_mutex);
      pool->m_idle.emplace_back(database);
      pool->m_has_idle.wake_one();
    }
    Pool* pool;
  };

  cache::Database* borrow() {
    const Lock lock(m_mutex);
    if (m_idle.empty() && m_unopened > 0) {
      m_idle.push_back(open());
      --m_unopened;
    }
    while (m_idle.empty()) m_has_idle.wait(m_mutex);
    cache::Database* database = m_idle.back().release();
    m_idle.pop_back();
    return database;
  }

  const std::string m_path;
  const cache::Schema m_schema;
  Mutex m_mutex;
  Signal m_has_idle;
  size_t m_unopened ABSL_GUARDED_BY(m_mutex);
  std::vector<std::unique_ptr<cache::Database>> m_idle ABSL_GUARDED_BY(m_mutex);
};

}  // namespace sinew::shared
