sinew_library(os PUBLIC sinew_base Threads::Threads)
