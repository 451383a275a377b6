# Shared by the scripts beside this file.

# What the scripts unpack lives outside the checkout, so that `cargo clean` and new clones keep it.
tools=${XDG_CACHE_HOME:-$HOME/.cache}/ashfx-tools
needed=()

fail() {
  echo "error: $*" >&2
  exit 1
}

as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

# need PACKAGE WHY: notes a Debian package if it is missing.
need() {
  [[ $(dpkg-query -W -f '${db:Status-Status}' "$1" 2>/dev/null) == installed ]] && return
  [[ " ${needed[*]} " == *" $1 "* ]] && return
  ((${#needed[@]})) || echo "These packages are missing and will be installed:"
  printf '  %-26s %s\n' "$1" "$2"
  needed+=("$1")
}

install_needed() {
  ((${#needed[@]})) || return 0
  as_root apt-get update -qq
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${needed[@]}" >/dev/null
  needed=()
}
