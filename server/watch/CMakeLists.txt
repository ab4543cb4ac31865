sinew_library(watch PUBLIC sinew_project)
