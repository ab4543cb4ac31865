sinew_library(rpc PUBLIC sinew_build)
