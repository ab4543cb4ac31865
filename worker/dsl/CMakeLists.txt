sinew_library(dsl PUBLIC sinew_controller sinew_script PRIVATE sinew_lint sinew_unity)
