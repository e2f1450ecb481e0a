# Shared by ./run and ./check, which set $root first. Everything here talks on standard error.

venv="$root/.venv"

say() { printf '%s\n' "$*" >&2; }
have() { command -v "$1" >/dev/null 2>&1; }
fail() {
    say "$*"
    exit 1
}

create_venv() {
    for python in python3 python3.14 python3.13 python3.12 python3.11 ""; do
        [ -n "$python" ] || fail "Understudy needs Python 3.11 or later. Install it, then try again."
        if "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then break; fi
    done
    say "Creating a Python environment in $venv"
    # Without pip, which uv does not need and which is added below where it is.
    "$python" -m venv --clear --without-pip "$venv"
}

# install_packages run|dev: installs only if the dependencies, or the checkout's place, have changed since last time.
install_packages() {
    "$venv/bin/python" -c '' 2>/dev/null || create_venv
    wanted="$root $(cat "$root/pyproject.toml" "$root/constraints.txt" | cksum)"
    for stamp in "$venv/installed-dev" "$venv/installed-$1"; do
        if [ "$(cat "$stamp" 2>/dev/null)" = "$wanted" ]; then return; fi
    done
    if [ "$1" = dev ]; then project=".[dev]"; else project="."; fi
    say "Installing Python packages into $venv"
    (
        cd "$root" || exit
        if have uv; then
            uv pip install --quiet --python "$venv/bin/python" --constraint constraints.txt --editable "$project"
        else
            "$venv/bin/python" -m pip --version >/dev/null 2>&1 || "$venv/bin/python" -m ensurepip >/dev/null ||
                fail "This Python cannot set up pip. On Debian and Ubuntu, run: sudo apt-get install python3-venv"
            "$venv/bin/python" -m pip install --quiet --constraint constraints.txt --editable "$project"
        fi
    ) >&2 </dev/null || fail "The Python packages could not be installed. Mend what is reported above, then try again."
    printf '%s\n' "$wanted" >"$stamp"
}

# install_debian_packages NAME...: does nothing on other systems, whose packages have other names or contents.
install_debian_packages() {
    grep -qsx 'ID=debian' /etc/os-release || return 0
    missing=""
    for package in "$@"; do
        dpkg-query --show --showformat '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' ||
            missing="$missing $package"
    done
    [ -n "$missing" ] || return 0
    sudo=""
    if [ "$(id -u)" -ne 0 ]; then
        have sudo || fail "System packages are missing. As root, run: apt-get install$missing"
        sudo=sudo
    fi
    say "Installing system packages with ${sudo:+sudo }apt-get:$missing"
    $sudo apt-get update -qq >&2
    # shellcheck disable=SC2086 # One word for each package.
    $sudo env DEBIAN_FRONTEND=noninteractive apt-get install -qq --yes --no-install-recommends $missing >&2 </dev/null
}

set_up() { "$venv/bin/python" -m understudy setup --yes >&2 </dev/null; }
