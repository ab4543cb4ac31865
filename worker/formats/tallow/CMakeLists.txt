sinew_library(tallow PUBLIC sinew_humanoid)
