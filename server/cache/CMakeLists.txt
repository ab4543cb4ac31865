sinew_library(cache PUBLIC sinew_jobs sinew_os sinew_proto PRIVATE sinew_schema OpenSSL::Crypto PkgConfig::zstd SQLite::SQLite3)
