sinew_library(dsl PUBLIC sinew_controller sinew_script)
