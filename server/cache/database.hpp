#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>

struct sqlite3;
struct sqlite3_stmt;

namespace sinew::cache {

class DatabaseError : public std::runtime_error {
 public:
  enum class Kind : uint8_t { damaged, unavailable };
  DatabaseError(Kind cause, const std::string& message) : std::runtime_error(message), kind(cause) {}
  Kind kind;
};

// The rows of a running statement. Views are valid until the next row.
class Rows {
 public:
  explicit Rows(sqlite3_stmt* statement) : m_statement(statement) {}
  ~Rows();
  Rows(Rows&& other) noexcept : m_statement(std::exchange(other.m_statement, nullptr)) {}
  Rows& operator=(Rows&&) = delete;

  bool next();
  int64_t integer(int column) const;
  std::string_view bytes(int column) const;

 private:
  friend class Database;
  void bind(int index, int64_t value);
  void bind(int index, std::string_view bytes);

  sqlite3_stmt* m_statement;
};

enum class Schema : uint8_t {
  cache,         // A project's. Nothing waits for the disk, or long for another process.
  shared_cache,  // The same tables, which survive a power cut.
  records,       // A team server's tokens and jobs. Each change is on disk before it counts.
};

// A connection to a database that has had every one of its migrations in schema/. Not thread-safe. Throws
// DatabaseError.
class Database {
 public:
  explicit Database(const std::string& path, Schema schema = Schema::cache);
  ~Database();
  Database(const Database&) = delete;
  Database& operator=(const Database&) = delete;

  // `sql` is a literal, and is prepared once. Text is bound as a blob without copying, so it must outlive the rows.
  template <typename... Values>
  Rows query(const char* sql, const Values&... values) {
    Rows rows(prepare(sql));
    [[maybe_unused]] int index = 0;
    (rows.bind(++index, values), ...);
    return rows;
  }

  template <typename... Values>
  void run(const char* sql, const Values&... values) {
    for (Rows rows = query(sql, values...); rows.next();) {
    }
  }

  // How many rows a statement itself changed.
  template <typename... Values>
  int64_t changes(const char* sql, const Values&... values) {
    run(sql, values...);
    return last_changes();
  }

  // Straight into `bytes`, which for a large value saves a copy.
  void read_column(const char* table, const char* column, int64_t row, std::string& bytes);

  // As it is at one moment, to a new file.
  void copy_to(const std::string& path);

  // The first column of the first row, or 0.
  template <typename... Values>
  int64_t integer(const char* sql, const Values&... values) {
    Rows rows = query(sql, values...);
    return rows.next() ? rows.integer(0) : 0;
  }

  // False once its files have been removed or cut short. It must then be dropped unused.
  bool is_intact();

  // Rolls back unless it is committed.
  class Transaction {
   public:
    enum class Kind : uint8_t { reading, writing };
    explicit Transaction(Database& database, Kind kind = Kind::writing);
    ~Transaction();
    Transaction(const Transaction&) = delete;
    Transaction& operator=(const Transaction&) = delete;
    void commit() { m_database.run("COMMIT"); }

   private:
    Database& m_database;
  };

 private:
  sqlite3_stmt* prepare(const char* sql);
  void execute(const std::string& script);
  int64_t last_changes();
  size_t version();
  void migrate();

  std::string m_path;
  std::span<const std::string_view> m_migrations;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> m_connection;
  std::unordered_map<const char*, std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)>> m_statements;
};

}  // namespace sinew::cache
