# fauxscope::ext: the headers in include/fauxscope/ext and the libraries that they call.
find_package(TIFF REQUIRED)
find_package(PNG REQUIRED)
find_package(ZLIB REQUIRED)
find_package(nlohmann_json 3.10 REQUIRED)
find_package(pugixml REQUIRED)
find_path(FAUXSCOPE_STB_DIR stb/stb_image.h REQUIRED DOC "The folder that holds stb/stb_image.h")
find_path(FAUXSCOPE_CSV_DIR csv.h REQUIRED DOC "The folder that holds the csv.h of libcsv")
find_library(FAUXSCOPE_CSV_LIBRARY csv REQUIRED)

add_library(fauxscope_ext INTERFACE)
add_library(fauxscope::ext ALIAS fauxscope_ext)
target_include_directories(fauxscope_ext SYSTEM INTERFACE "${FAUXSCOPE_STB_DIR}" "${FAUXSCOPE_CSV_DIR}")
target_link_libraries(fauxscope_ext INTERFACE
    fauxscope::fauxscope TIFF::TIFF PNG::PNG ZLIB::ZLIB nlohmann_json::nlohmann_json pugixml::pugixml
    "${FAUXSCOPE_CSV_LIBRARY}")
