sinew_library(cache PUBLIC sinew_jobs sinew_os sinew_proto PkgConfig::zstd PRIVATE sinew_schema OpenSSL::Crypto SQLite::SQLite3)
