sinew_library(web PUBLIC sinew_build PRIVATE sinew_preview OpenSSL::Crypto PkgConfig::httplib)
file(RELATIVE_PATH page_folder ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_DATADIR}/sinew/inspector)
target_compile_definitions(sinew_web PRIVATE SINEW_PAGE_FOLDER="${page_folder}")
