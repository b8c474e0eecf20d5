# shellcheck shell=bash disable=SC2034  # the scripts that source this use the lists
# What the scripts share: the Debian packages for each job, installing them, and building.

cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit
export PYTHONDONTWRITEBYTECODE=1
cache=${XDG_CACHE_HOME:-$HOME/.cache}/jhang

build_packages=(gcc libc6-dev meson ninja-build pkg-config python3 scdoc libunwind-dev libdw-dev libelf-dev
    libsystemd-dev libjson-c-dev libiberty-dev uthash-dev zlib1g-dev liblzma-dev libacl1-dev libcapstone-dev
    libzstd-dev)
image_packages=(umoci jq)
browser_packages=(chromium chromium-driver python3-selenium fonts-dejavu-core)
test_packages=(acl g++ clang lld binutils libcmocka-dev libc6-dbg libjna-java systemd systemd-journal-remote
    util-linux procps time gdb valgrind graphviz debuginfod elfutils bash-completion curl zstd dwz
    mold xz-utils runsc patchelf
    python3-jpype libnetty-java libjetty9-java libtomcat10-embed-java libtomcat10-java libhikaricp-java libh2-java
    libcommons-pool2-java libcommons-dbcp2-java libhttpclient-java libhttpclient5-java liblogback-java
    liblog4j2-java libdisruptor-java libabsl-dev libnsync-dev rustc libpython3.11 libomp-dev pocl-opencl-icd
    ocl-icd-opencl-dev musl-tools iproute2 jq prometheus prometheus-node-exporter skopeo openssl "${image_packages[@]}"
    "${browser_packages[@]}" poppler-utils)
# What static links need besides, in the root that packaging/portable/build makes.
portable_packages=(binutils libbz2-dev liblz4-dev libcap-dev)
deb_packages=(debhelper dpkg-dev build-essential)
guest_packages=(qemu-system-x86 mmdebstrap e2fsprogs rpm "${deb_packages[@]}")
lint_packages=(git g++ clang-format clang-tidy libcmocka-dev shellcheck pyflakes3 mandoc libabsl-dev libnsync-dev
    libomp-dev ocl-icd-opencl-dev liblz4-dev)
fuzz_packages=(clang libclang-rt-dev)
arm64_packages=(g++-aarch64-linux-gnu qemu-system-arm qemu-user mmdebstrap cpio e2fsprogs xz-utils)
command -v javac >/dev/null && jdk_packages=() || jdk_packages=(default-jdk-headless)

as_root() {
    if ((EUID == 0)); then
        "$@"
    elif command -v sudo >/dev/null; then
        sudo "$@"
    else
        echo "This needs root, and there is no sudo. Run as root: $*" >&2
        return 1
    fi
}

# Installs those of the named Debian packages that are missing.
install_packages() {
    if ! command -v apt-get >/dev/null; then
        echo "There is no apt-get; assuming that the equivalents of these are installed: $*" >&2
        return
    fi
    local package installed missing=()
    installed=$(dpkg-query -W -f '${db:Status-Status} ${Package}\n')
    for package; do
        grep -qxF "installed $package" <<<"$installed" || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    echo "Installing ${missing[*]}" >&2
    as_root apt-get -qq update >&2
    as_root env DEBIAN_FRONTEND=noninteractive apt-get -qq -y -o DPkg::Lock::Timeout=300 \
        --no-install-recommends install "${missing[@]}" >/dev/null
}

# Prints a command's output only if it fails.
quietly() {
    local output
    output=$("$@" 2>&1) || { echo "$output" >&2; return 1; }
}

# Usage: configure FOLDER [MESON OPTION...]
configure() {
    local again=()
    [[ ! -f $1/build.ninja ]] || again=(--reconfigure)
    echo "Building in $1/" >&2
    quietly meson setup "${again[@]}" "$@"
}

# Usage: build FOLDER [MESON OPTION...]
build() { configure "$@" && quietly ninja -C "$1"; }
