sinew_library(base PUBLIC fmt::fmt PRIVATE OpenSSL::Crypto FastFloat::fast_float PkgConfig::utf8proc)
set_source_files_properties(version.cpp PROPERTIES COMPILE_DEFINITIONS SINEW_VERSION="${PROJECT_VERSION}")
