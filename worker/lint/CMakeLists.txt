sinew_library(lint PUBLIC sinew_controller)
