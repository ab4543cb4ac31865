sinew_library(shared PUBLIC sinew_queue sinew_rpc PRIVATE OpenSSL::Crypto PkgConfig::httplib PkgConfig::prometheus)
