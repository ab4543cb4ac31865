sinew_library(client PUBLIC sinew_proto)
