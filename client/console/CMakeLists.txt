sinew_library(console PUBLIC sinew_os PRIVATE sinew_crab sinew_dsl sinew_project)
