sinew_library(controller PUBLIC sinew_base PRIVATE FastFloat::fast_float)
