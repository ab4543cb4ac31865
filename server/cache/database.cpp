#include "server/cache/database.hpp"

#include <fmt/core.h>
#include <sqlite3.h>

#include <array>
#include <chrono>
#include <thread>

#include "server/os/file.hpp"

namespace sinew::cache {
namespace {

constexpr auto k_cache_migrations = std::to_array<std::string_view>({
#include "schema/migrations.inc"
});

constexpr auto k_server_migrations = std::to_array<std::string_view>({
#include "schema/server.inc"
});

constexpr int k_busy_milliseconds = 1000;

[[noreturn]] void fail(sqlite3* connection) {
  // The statements are fixed and right, so an error in one means that the schema is not what it should be.
  const int code = sqlite3_errcode(connection);
  const bool is_damaged = code == SQLITE_CORRUPT || code == SQLITE_NOTADB || code == SQLITE_ERROR ||
                          code == SQLITE_CONSTRAINT || code == SQLITE_MISMATCH;
  throw DatabaseError(is_damaged ? DatabaseError::Kind::damaged : DatabaseError::Kind::unavailable,
                      sqlite3_errmsg(connection));
}

}  // namespace

Rows::~Rows() {
  if (m_statement != nullptr) sqlite3_reset(m_statement);
}

bool Rows::next() {
  const int code = sqlite3_step(m_statement);
  if (code != SQLITE_ROW && code != SQLITE_DONE) fail(sqlite3_db_handle(m_statement));
  return code == SQLITE_ROW;
}

int64_t Rows::integer(int column) const { return sqlite3_column_int64(m_statement, column); }

std::string_view Rows::bytes(int column) const {
  const auto* data = static_cast<const char*>(sqlite3_column_blob(m_statement, column));
  return {data, static_cast<size_t>(sqlite3_column_bytes(m_statement, column))};
}

void Rows::bind(int index, int64_t value) { sqlite3_bind_int64(m_statement, index, value); }

void Rows::bind(int index, std::string_view bytes) {
  if (sqlite3_bind_blob64(m_statement, index, bytes.empty() ? "" : bytes.data(), bytes.size(), SQLITE_STATIC) !=
      SQLITE_OK) {
    fail(sqlite3_db_handle(m_statement));
  }
}

Database::Database(const std::string& path, Schema schema)
    : m_path(path), m_migrations(k_cache_migrations), m_connection(nullptr, &sqlite3_close) {
  if (schema == Schema::records) m_migrations = k_server_migrations;
  sqlite3* connection = nullptr;
  constexpr int k_flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX | SQLITE_OPEN_NOFOLLOW;
  const int code = sqlite3_open_v2(path.c_str(), &connection, k_flags, nullptr);
  m_connection.reset(connection);
  if (code != SQLITE_OK) fail(connection);
  sqlite3_busy_timeout(connection, schema == Schema::cache ? k_busy_milliseconds : 60 * k_busy_milliseconds);

  // A project's cache is not synced to disk. Everything in it can be made again and is checked when it is read, so the
  // worst that a power cut can do is empty the cache.
  execute(
      "PRAGMA synchronous = OFF; PRAGMA foreign_keys = ON; PRAGMA secure_delete = OFF; PRAGMA cell_size_check = ON;"
      "PRAGMA journal_size_limit = 4194304;");
  if (schema == Schema::cache) execute("PRAGMA wal_autocheckpoint = 128");  // Pages of 16 KiB.
  if (schema != Schema::cache)
    execute(schema == Schema::records ? "PRAGMA synchronous = FULL" : "PRAGMA synchronous = NORMAL");
  if (version() < m_migrations.size()) migrate();
}

Database::~Database() = default;

int64_t Database::last_changes() { return sqlite3_changes64(m_connection.get()); }

void Database::read_column(const char* table, const char* column, int64_t row, std::string& bytes) {
  sqlite3_blob* blob = nullptr;
  if (sqlite3_blob_open(m_connection.get(), "main", table, column, row, 0, &blob) != SQLITE_OK)
    fail(m_connection.get());
  const std::unique_ptr<sqlite3_blob, int (*)(sqlite3_blob*)> owned(blob, &sqlite3_blob_close);
  bytes.resize(sqlite3_blob_bytes(blob));
  if (sqlite3_blob_read(blob, bytes.data(), static_cast<int>(bytes.size()), 0) != SQLITE_OK) fail(m_connection.get());
}

void Database::copy_to(const std::string& path) {
  sqlite3* connection = nullptr;
  const int code = sqlite3_open_v2(path.c_str(), &connection, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE, nullptr);
  const std::unique_ptr<sqlite3, int (*)(sqlite3*)> copy(connection, &sqlite3_close);
  sqlite3_backup* backup =
      code == SQLITE_OK ? sqlite3_backup_init(connection, "main", m_connection.get(), "main") : nullptr;
  const int progress = backup != nullptr ? sqlite3_backup_step(backup, -1) : SQLITE_ERROR;
  if (sqlite3_backup_finish(backup) != SQLITE_OK || progress != SQLITE_DONE) fail(connection);
}

size_t Database::version() {
  const int64_t number = integer("PRAGMA user_version");
  if (number < 0) throw DatabaseError(DatabaseError::Kind::damaged, "its version is negative");
  if (number > std::ssize(m_migrations)) {
    throw DatabaseError(DatabaseError::Kind::unavailable, "it was made by a newer version of Sinew");
  }
  return static_cast<size_t>(number);
}

void Database::migrate() {
  // Two processes that both switch a new file to WAL get SQLITE_BUSY at once, without the usual wait.
  constexpr const char* k_set_up =
      "PRAGMA page_size = 16384; PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL";
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::milliseconds(k_busy_milliseconds);
  while (sqlite3_exec(m_connection.get(), k_set_up, nullptr, nullptr, nullptr) != SQLITE_OK) {
    if (sqlite3_errcode(m_connection.get()) != SQLITE_BUSY || std::chrono::steady_clock::now() > deadline) {
      fail(m_connection.get());
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }

  Transaction transaction(*this);
  for (size_t next = version(); next < m_migrations.size(); ++next) {
    execute(fmt::format("{}; PRAGMA user_version = {}", m_migrations[next], next + 1));
  }
  transaction.commit();
}

void Database::execute(const std::string& script) {
  if (sqlite3_exec(m_connection.get(), script.c_str(), nullptr, nullptr, nullptr) != SQLITE_OK)
    fail(m_connection.get());
}

sqlite3_stmt* Database::prepare(const char* sql) {
  if (const auto known = m_statements.find(sql); known != m_statements.end()) return known->second.get();
  sqlite3_stmt* statement = nullptr;
  if (sqlite3_prepare_v3(m_connection.get(), sql, -1, SQLITE_PREPARE_PERSISTENT, &statement, nullptr) != SQLITE_OK) {
    fail(m_connection.get());
  }
  return m_statements.try_emplace(sql, statement, &sqlite3_finalize).first->second.get();
}

bool Database::is_intact() {
  // SQLite maps the index file into memory, where reading past its end would kill the process.
  constexpr int64_t k_smallest_index = 32'768;
  int has_moved = 0;
  sqlite3_file_control(m_connection.get(), "main", SQLITE_FCNTL_HAS_MOVED, &has_moved);
  const std::optional<os::FileStamp> index = os::stamp_of(m_path + "-shm");
  if (has_moved == 0 && index && index->size >= k_smallest_index) return true;
  sqlite3_db_config(m_connection.get(), SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, nullptr);
  return false;
}

Database::Transaction::Transaction(Database& database, Kind kind) : m_database(database) {
  database.run(kind == Kind::writing ? "BEGIN IMMEDIATE" : "BEGIN");
}

Database::Transaction::~Transaction() {
  sqlite3* connection = m_database.m_connection.get();
  if (sqlite3_get_autocommit(connection) == 0) sqlite3_exec(connection, "ROLLBACK", nullptr, nullptr, nullptr);
}

}  // namespace sinew::cache
