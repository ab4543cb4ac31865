sinew_library(graphviz PUBLIC sinew_controller)
