# fauxscope::ext for Emscripten. It is built on the same libraries as natively, so that a file
# means the same in a page as on the command line. Their own build scripts spend a minute probing
# the compiler, and add codecs that a download cannot afford, so their sources are listed here.
include(FetchContent)
FetchContent_Declare(zlib SOURCE_SUBDIR none
    GIT_REPOSITORY https://github.com/madler/zlib GIT_TAG v1.3.1 GIT_SHALLOW ON)
FetchContent_Declare(png SOURCE_SUBDIR none
    GIT_REPOSITORY https://github.com/pnggroup/libpng GIT_TAG v1.6.48 GIT_SHALLOW ON)
FetchContent_Declare(tiff SOURCE_SUBDIR none
    GIT_REPOSITORY https://gitlab.com/libtiff/libtiff GIT_TAG v4.7.0 GIT_SHALLOW ON)
FetchContent_Declare(pugixml SOURCE_SUBDIR none
    GIT_REPOSITORY https://github.com/zeux/pugixml GIT_TAG v1.14 GIT_SHALLOW ON)
FetchContent_MakeAvailable(zlib png tiff pugixml)

set(notices "${PROJECT_BINARY_DIR}/npm/NOTICES.txt")
file(WRITE "${notices}" "fauxscope.wasm holds these libraries, nlohmann/json (MIT licence, copyright "
    "Niels Lohmann) and stb (public domain).\n")
foreach(library zlib png tiff pugixml)
    file(GLOB licence "${${library}_SOURCE_DIR}/LICENSE*")
    file(READ "${licence}" text)
    file(APPEND "${notices}" "\n== ${library} ==\n\n${text}")
endforeach()

# The system's header-only libraries, apart from its C library, which would hide Emscripten's.
set(generated "${CMAKE_CURRENT_BINARY_DIR}/include")
file(MAKE_DIRECTORY "${generated}")
foreach(header nlohmann/json.hpp stb/stb_image.h)
    cmake_path(GET header PARENT_PATH name)
    find_path(FAUXSCOPE_${name}_DIR ${header} REQUIRED NO_CMAKE_FIND_ROOT_PATH
        PATHS /usr/include /usr/local/include /opt/homebrew/include)
    file(CREATE_LINK "${FAUXSCOPE_${name}_DIR}/${name}" "${generated}/${name}" SYMBOLIC)
endforeach()

function(fauxscope_configure_tiff)
    foreach(bits 8 16 32 64)
        set(TIFF_INT${bits}_T int${bits}_t)
        set(TIFF_UINT${bits}_T uint${bits}_t)
    endforeach()
    foreach(feature HAVE_IEEEFP HAVE_ASSERT_H HAVE_FCNTL_H HAVE_FSEEKO HAVE_SYS_TYPES_H
            HAVE_UNISTD_H LZW_SUPPORT PACKBITS_SUPPORT ZIP_SUPPORT CCITT_SUPPORT SUBIFD_SUPPORT
            DEFAULT_EXTRASAMPLE_AS_ALPHA STRIPCHOP_DEFAULT)
        set(${feature} 1)
    endforeach()
    set(TIFF_SSIZE_T int32_t)
    set(SIZEOF_SIZE_T 4)
    set(HOST_BIG_ENDIAN 0)
    set(STRIP_SIZE_DEFAULT 8192)
    set(TIFF_MAX_DIR_COUNT 1048576)
    file(STRINGS "${tiff_SOURCE_DIR}/VERSION" LIBTIFF_VERSION)
    file(STRINGS "${tiff_SOURCE_DIR}/RELEASE-DATE" LIBTIFF_RELEASE_DATE)
    foreach(header tiffconf tif_config tiffvers)
        configure_file("${tiff_SOURCE_DIR}/libtiff/${header}.h.cmake.in" "${generated}/${header}.h")
    endforeach()
endfunction()
fauxscope_configure_tiff()
configure_file("${png_SOURCE_DIR}/scripts/pnglibconf.h.prebuilt" "${generated}/pnglibconf.h" COPYONLY)

file(GLOB sources "${zlib_SOURCE_DIR}/*.c" "${png_SOURCE_DIR}/png*.c"
    "${tiff_SOURCE_DIR}/libtiff/tif_*.c")
list(FILTER sources EXCLUDE REGEX
    "/(gz[a-z]*|pngtest|pngw[a-z]*|tif_(win32|jbig|jpeg.*|lerc|lzma|ojpeg|pixarlog|webp|zstd))\\.c$")
add_library(fauxscope_ext STATIC ${sources} "${pugixml_SOURCE_DIR}/src/pugixml.cpp"
    "${zlib_SOURCE_DIR}/contrib/minizip/zip.c" "${zlib_SOURCE_DIR}/contrib/minizip/ioapi.c")
target_compile_options(fauxscope_ext PRIVATE -Os -w)
target_compile_definitions(fauxscope_ext PUBLIC PUGIXML_NO_XPATH PRIVATE NOCRYPT)
target_include_directories(fauxscope_ext SYSTEM PUBLIC "${generated}" "${zlib_SOURCE_DIR}"
    "${zlib_SOURCE_DIR}/contrib" "${png_SOURCE_DIR}" "${tiff_SOURCE_DIR}/libtiff"
    "${pugixml_SOURCE_DIR}/src")
target_link_libraries(fauxscope_ext PUBLIC fauxscope::fauxscope)
