# Sourced by the other scripts. Installs the Debian or Ubuntu packages that are missing.

BUILD_PACKAGES=(g++ pkg-config libshaderc-dev)
VULKAN_PACKAGES=(libvulkan1)
WINDOW_PACKAGES=(libxkbcommon-x11-0 libxcursor1 libxi6 libxrandr2 libx11-xcb1)
TEST_PACKAGES=(mesa-vulkan-drivers vulkan-validationlayers libvulkan-dev xvfb xdotool renderdoccmd)

# Lavapipe, Mesa's software driver, stands in where there is no driver at all.
if ! compgen -G '/usr/share/vulkan/icd.d/*.json' >/dev/null && ! compgen -G '/etc/vulkan/icd.d/*.json' >/dev/null; then
  VULKAN_PACKAGES+=(mesa-vulkan-drivers)
fi

install_missing() {
  if ! command -v apt-get >/dev/null; then
    echo "This is not Debian or Ubuntu, so make sure that you have its equivalents of: $*" >&2
    return
  fi
  local package missing=() sudo=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  ((EUID == 0)) || sudo=(sudo)
  echo "Installing: ${missing[*]}" >&2
  "${sudo[@]}" apt-get update -qq >&2
  "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
}
