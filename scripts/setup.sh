# shellcheck shell=bash
# Sourced by the run scripts: finds or installs what they need, and drives CMake.
# Everything here writes to standard error, reads no input and keeps the working directory.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd -P)
tools=${FAUXSCOPE_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/fauxscope}
jobs=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc 2>/dev/null || getconf _NPROCESSORS_ONLN)}

say() { printf 'fauxscope: %s\n' "$*" >&2; }

fail() {
    say "$@"
    exit 1
}

has_command() { command -v "$1" >/dev/null; }

# quietly COMMAND...: shows the command's output only if it fails.
quietly() {
    local output
    output=$("$@" 2>&1 </dev/null) && return
    printf '%s\n' "$output" >&2
    fail "this failed: $*"
}

# missing_of NAME=PACKAGE...: prints those that are absent. A NAME is a header or a command.
missing_of() {
    local item prefix prefixes probe='' folders=(-I"$root/include")
    for item; do
        if [[ $item == *.h=* || $item == *.hpp=* ]]; then
            probe+="#if !__has_include(<${item%%=*}>)"$'\n'"\"$item\""$'\n#endif\n'
        else
            has_command "${item%%=*}" || echo "$item"
        fi
    done
    IFS=: read -ra prefixes <<<"${CMAKE_PREFIX_PATH:-}:${HOMEBREW_PREFIX:-}:/usr"
    for prefix in "${prefixes[@]}"; do folders+=(${prefix:+"-I$prefix/include"}); done
    # Without a compiler, every header counts as absent.
    { "${CXX:-c++}" "${folders[@]}" -E -P -x c++ - 2>/dev/null <<<"$probe" || echo "$probe"; } |
        sed -n 's/^"\(.*\)"$/\1/p'
}

# need NAME=PACKAGE...: installs the Debian package of each command or header that is absent.
need() {
    local item names='' packages=() apt=(env DEBIAN_FRONTEND=noninteractive apt-get)
    for item in $(missing_of "$@"); do
        names+=" ${item%%=*}"
        packages+=("${item#*=}")
    done
    [[ -n $names ]] || return 0
    has_command apt-get || fail "missing:$names. Install them with your package manager (Debian" \
        "calls them ${packages[*]}), and list any unusual prefix in CMAKE_PREFIX_PATH."
    if ((EUID != 0)); then
        has_command sudo || fail "missing:$names. As root, run: apt-get install ${packages[*]}"
        apt=(sudo "${apt[@]}")
    fi
    say "installing with apt-get: ${packages[*]}"
    # One unreachable source fails the update, yet the packages may come from another.
    "${apt[@]}" update -qq >&2 </dev/null || true
    quietly "${apt[@]}" install -y --no-install-recommends "${packages[@]}"
}

# need_conda NAME PACKAGE...: keeps these conda-forge packages in $tools/NAME.
need_conda() {
    local prefix=$tools/$1 conda
    shift
    [[ -f $prefix/.packages && $(<"$prefix/.packages") == "$*" ]] && return
    conda=$(type -P micromamba mamba conda | sed -n 1p) || true
    [[ -n $conda ]] || fail "missing: $*. They come from conda-forge: install micromamba, mamba" \
        "or conda, and run this again."
    say "installing from conda-forge into $prefix: $*"
    quietly "$conda" create -y -p "$prefix" --override-channels -c conda-forge "$@"
    echo "$*" >"$prefix/.packages"
}

need_program_packages() {
    need "${CXX:-c++}=g++" cmake=cmake ninja=ninja-build \
        tiffio.h=libtiff-dev png.h=libpng-dev zlib.h=zlib1g-dev stb/stb_image.h=libstb-dev \
        nlohmann/json.hpp=nlohmann-json3-dev pugixml.hpp=libpugixml-dev CLI/CLI.hpp=libcli11-dev \
        csv.h=libcsv-dev
}

need_test_packages() {
    need_program_packages
    need g++=g++ clang++=clang python3=python3 doctest/doctest.h=doctest-dev \
        fftw3.h=libfftw3-dev pcg_random.hpp=libpcg-cpp-dev
}

# in_turn COMMAND...: runs started together, as shards are, must not write one build at once.
in_turn() {
    mkdir -p "$root/build"
    if has_command flock && [[ -w $root/build ]]; then flock "$root/build" "$@"; else "$@"; fi
}

# is_foreign FOLDER: build/FOLDER was copied or moved here with the checkout, and names the old one.
is_foreign() {
    local cache=$root/build/$1/CMakeCache.txt home
    [[ -f $cache ]] && home=$(sed -n 's/^CMAKE_HOME_DIRECTORY:INTERNAL=//p' "$cache") &&
        ! [[ $home -ef $root ]]
}

is_configured() { [[ -f $root/build/$1/build.ninja ]] && ! is_foreign "$1"; }

# configure PRESET FOLDER [CMAKE_OPTION...]: sets up build/FOLDER.
configure() {
    if is_foreign "$2"; then rm -f "$root/build/$2/CMakeCache.txt"; fi
    quietly in_turn cmake -S "$root" --preset "$1" -B "$root/build/$2" "${@:3}"
}

# build FOLDER TARGET...: prints nothing if they are up to date.
build() {
    in_turn cmake --build "$root/build/$1" --parallel "$jobs" --target "${@:2}" </dev/null |
        { grep --line-buffered -Ev 'Re-checking globbed|no work to do' >&2 || true; }
    ((PIPESTATUS[0] == 0)) || fail "the build in $root/build/$1 failed."
}
