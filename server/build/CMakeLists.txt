sinew_library(build PUBLIC sinew_cache sinew_project PRIVATE sinew_unity)
