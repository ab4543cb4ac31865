sinew_library(controller PUBLIC sinew_base)
