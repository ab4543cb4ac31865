sinew_library(rhai PUBLIC sinew_controller)
