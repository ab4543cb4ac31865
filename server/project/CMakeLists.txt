sinew_library(project PUBLIC sinew_jobs sinew_os PRIVATE PkgConfig::toml)
