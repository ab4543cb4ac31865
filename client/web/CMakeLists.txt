# The inspector's page. It is put together in the build folder, so that the sources stay clean, and lands where the
# daemon looks for it once installed.
find_program(NPM_PROGRAM npm REQUIRED)
set(work ${PROJECT_BINARY_DIR}/web)
set(tools ${work}/node_modules/.bin)
file(RELATIVE_PATH from_programs ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_DATADIR}/sinew/inspector)
cmake_path(SET page NORMALIZE ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/${from_programs})
file(MAKE_DIRECTORY ${work})

file(GLOB settings *.json)
add_custom_command(OUTPUT ${work}/installed DEPENDS ${settings} WORKING_DIRECTORY ${work} VERBATIM
                   COMMAND ${CMAKE_COMMAND} -E copy ${settings} ${work}
                   COMMAND ${NPM_PROGRAM} ci --ignore-scripts --no-audit --no-fund --silent
                   COMMAND ${CMAKE_COMMAND} -E touch installed)
add_custom_target(sinew-page-tools DEPENDS ${work}/installed)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*)
file(GLOB protos ${PROJECT_SOURCE_DIR}/proto/sinew/*/*.proto)
add_custom_command(OUTPUT ${page}/main.js DEPENDS ${work}/installed ${sources} ${protos} WORKING_DIRECTORY ${work} VERBATIM
                   COMMAND ${CMAKE_COMMAND} -E rm -rf src
                   COMMAND ${CMAKE_COMMAND} -E copy_directory ${CMAKE_CURRENT_SOURCE_DIR}/src src
                   COMMAND ${PROTOC_PROGRAM} -I ${PROJECT_SOURCE_DIR}/proto --plugin=${tools}/protoc-gen-es
                           --es_out=target=ts:src ${protos}
                   COMMAND ${tools}/esbuild src/main.ts src/main.css src/index.html --loader:.html=copy --bundle --minify
                           --format=esm --target=es2022 --log-level=warning --outdir=${page})
add_custom_target(sinew-page ALL DEPENDS ${page}/main.js)
add_custom_target(sinew-page-types COMMAND ${tools}/tsc WORKING_DIRECTORY ${work})
add_dependencies(sinew-page sinew-page-tools)
add_dependencies(sinew-page-types sinew-page)

install(DIRECTORY ${page} DESTINATION ${CMAKE_INSTALL_DATADIR}/sinew)
install(FILES ${work}/node_modules/three/LICENSE TYPE DOC RENAME LICENSE.three)
