sinew_library(build PUBLIC sinew_project sinew_remote PRIVATE sinew_unity)
