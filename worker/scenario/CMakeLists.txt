sinew_library(scenario PUBLIC sinew_runtime sinew_script)
