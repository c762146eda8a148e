# The build for Emscripten: `npm` makes the package in npm/, and `page` the explorer in site/.
enable_language(C)
add_compile_options(-msimd128 -fwasm-exceptions -DNDEBUG -Wno-version-check)
add_link_options(-O2 -msimd128 -fwasm-exceptions -Wno-version-check -sMODULARIZE -sEXPORT_ES6
    -sALLOW_MEMORY_GROWTH -sSTACK_SIZE=2MB --no-entry)
include(libraries.cmake)

add_library(fauxscope_own INTERFACE)
target_link_libraries(fauxscope_own INTERFACE fauxscope_ext)
target_compile_options(fauxscope_own INTERFACE -O2 -ffp-contract=off -Wall -Wextra)

add_subdirectory(src/engine)
add_executable(fauxscope_module src/module.cpp)
target_link_libraries(fauxscope_module PRIVATE fauxscope_engine)
target_link_options(fauxscope_module PRIVATE -sENVIRONMENT=web,worker,node -sFORCE_FILESYSTEM
    -sEXPORTED_RUNTIME_METHODS=FS,stringToNewUTF8 -sEXPORTED_FUNCTIONS=_free)
set_target_properties(fauxscope_module PROPERTIES
    OUTPUT_NAME fauxscope RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/npm")

find_program(FAUXSCOPE_NODE node REQUIRED)
file(GLOB scripts CONFIGURE_DEPENDS src/*.ts)
add_custom_command(OUTPUT "${PROJECT_BINARY_DIR}/npm/package.json"
    COMMAND "${FAUXSCOPE_NODE}" "${CMAKE_CURRENT_SOURCE_DIR}/tools/build_package.js" npm
    DEPENDS ${scripts} tools/build_package.js package.json ../docs/javascript.md
    WORKING_DIRECTORY "${PROJECT_BINARY_DIR}")
add_custom_target(npm DEPENDS fauxscope_module "${PROJECT_BINARY_DIR}/npm/package.json")

add_subdirectory(../demo/explorer explorer)
FetchContent_GetProperties(imgui SOURCE_DIR imgui_source)
file(GLOB page_sources CONFIGURE_DEPENDS page/*)
add_custom_command(OUTPUT "${PROJECT_BINARY_DIR}/site/index.html"
    COMMAND "${FAUXSCOPE_NODE}" "${CMAKE_CURRENT_SOURCE_DIR}/tools/build_page.js"
        "${imgui_source}/LICENSE.txt"
    DEPENDS ${page_sources} tools/build_page.js fauxscope_explorer fauxscope_module
        "${PROJECT_BINARY_DIR}/npm/package.json"
    WORKING_DIRECTORY "${PROJECT_BINARY_DIR}")
add_custom_target(page DEPENDS "${PROJECT_BINARY_DIR}/site/index.html")
add_dependencies(page npm)
