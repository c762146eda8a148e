cmake_minimum_required(VERSION 3.21)
project(fauxscope DESCRIPTION "Synthetic microscopy images with exact ground truth" LANGUAGES CXX)

option(FAUXSCOPE_EXT "Define fauxscope::ext, which needs other libraries" ${PROJECT_IS_TOP_LEVEL})
option(FAUXSCOPE_EXPLORER "Build the desktop explorer, which needs GLFW, minizip and Node" OFF)
option(FAUXSCOPE_TESTS "Build the tests and examples, at the top level" ON)

add_library(fauxscope INTERFACE)
add_library(fauxscope::fauxscope ALIAS fauxscope)
target_include_directories(fauxscope INTERFACE "${PROJECT_SOURCE_DIR}/include")
target_compile_features(fauxscope INTERFACE cxx_std_20)

if(EMSCRIPTEN AND PROJECT_IS_TOP_LEVEL)
    add_subdirectory(wasm)
    return()
endif()

if(FAUXSCOPE_EXT)
    include(cmake/ext.cmake)
endif()

if(PROJECT_IS_TOP_LEVEL AND FAUXSCOPE_EXT)
    include(cmake/own_builds.cmake)
    enable_testing()
    add_subdirectory(demo)
    if(FAUXSCOPE_TESTS)
        add_subdirectory(tests)
    endif()
endif()
