# shellcheck shell=bash
# Sourced by the run scripts after setup.sh: what the explorer and the npm package need, and their
# builds. The page and the package are built in build/web, the desktop program in build/release.
: "${root:?}" "${tools:?}" "${jobs:?}"

# need_sources NAME=PACKAGE...: unpacks Debian 13's source packages into $tools/sources/NAME, and
# sets $source_options to tell CMake of them. On other systems CMake fetches them from their makers.
need_sources() {
    local item name folder=$tools/sources system=/etc/apt/sources.list.d/debian.sources
    local apt=(apt-get -o Dir::Etc::SourceList=/dev/null -o "Dir::Etc::SourceParts=$folder/apt"
        -o "Dir::State::Lists=$folder/apt/lists" -o "Dir::Cache=$folder/apt")
    source_options=()
    [[ -f $system ]] || return 0
    for item; do
        name=${item%%=*}
        source_options+=("-DFETCHCONTENT_SOURCE_DIR_${name^^}=$folder/$name")
        [[ -d $folder/$name ]] && continue
        need dpkg-source=dpkg-dev
        say "unpacking Debian's source package ${item#*=} into $folder/$name"
        if [[ ! -d $folder/apt ]]; then
            mkdir -p "$folder/apt/lists/partial"
            sed -n '1,/^$/{s/^Types:.*/Types: deb-src/;s/^Suites:.*/Suites: trixie/;p}' "$system" \
                >"$folder/apt/trixie.sources"
        fi
        rm -rf "$folder/new" && mkdir "$folder/new"
        quietly "${apt[@]}" update
        (cd "$folder/new" && quietly "${apt[@]}" source "${item#*=}")
        mv "$folder"/new/*/ "$folder/$name"
        rm -rf "$folder/new"
    done
}

need_node_modules() {
    need node=nodejs npm=npm
    cmp -s "$root/package-lock.json" "$root/node_modules/.installed" && return
    say "installing with npm into $root/node_modules"
    quietly npm ci --prefix "$root" --no-audit --no-fund
    cp "$root/package-lock.json" "$root/node_modules/.installed"
}

# Emscripten 4.0.9 needs a newer Binaryen than its conda package brings.
need_emscripten() {
    has_command emcmake && return
    need_conda emscripten emscripten=4.0.9 nodejs=20
    need_conda binaryen binaryen=121
    export PATH=$PATH:$tools/emscripten/bin EM_BINARYEN_ROOT=$tools/binaryen
}

# configure_desktop [CMAKE_OPTION...]: adds the desktop explorer to build/release.
configure_desktop() {
    need_program_packages
    need GLFW/glfw3.h=libglfw3-dev GL/gl.h=libgl-dev minizip/zip.h=libminizip-dev
    need_node_modules
    need_sources imgui=imgui=1.90.1+ds-1
    is_configured release || set -- -DFAUXSCOPE_TESTS=OFF "$@"
    configure release release -DFAUXSCOPE_EXPLORER=ON "${source_options[@]}" "$@"
}

# build_web TARGET...: `npm` makes build/web/npm, and `page` makes build/web/site.
build_web() {
    need cmake=cmake ninja=ninja-build nlohmann/json.hpp=nlohmann-json3-dev \
        stb/stb_image.h=libstb-dev
    need_node_modules
    need_emscripten
    need_sources imgui=imgui=1.90.1+ds-1 tiff=tiff png=libpng1.6 zlib=zlib pugixml=pugixml
    if is_foreign web; then rm -rf "$root/build/web"; fi
    if ! is_configured web; then
        say "building with Emscripten, which takes some minutes the first time"
        quietly emcmake cmake -S "$root" -B "$root/build/web" -G Ninja "${source_options[@]}"
    fi
    build web "$@"
}
