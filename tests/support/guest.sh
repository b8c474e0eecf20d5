# shellcheck shell=bash
# What the scripts that boot a guest share. The guest appends to $tmp/job/output, and ends by writing $tmp/job/status.

die() { echo "${0##*/}: $*" >&2; exit 125; }

# shellcheck disable=SC2317  # reached through the trap
cleanup() {
    if [[ $qemu ]]; then kill "$qemu" 2>/dev/null || true; wait "$qemu" || true; fi
    rm -rf --one-file-system "$tmp"
}

qemu=
tmp=$(mktemp -d)
trap cleanup EXIT
mkdir "$tmp/job"
: >"$tmp/job/output"

# Usage: boot QEMU [OPTION...]
# Prints what the job does, and exits with its status.
boot() {
    local status=0
    timeout "${GUEST_TIMEOUT:-600}" "$@" -accel tcg -smp 1 -nodefaults -nic none -display none -no-reboot \
        -serial "file:$tmp/console" </dev/null &
    qemu=$!
    tail -c +1 -f -s 0.2 --pid="$qemu" "$tmp/job/output" &
    wait "$qemu" || status=$?
    qemu=
    wait

    [[ ! -s $tmp/job/status ]] || exit "$(<"$tmp/job/status")"
    tail -n 30 "$tmp/console" >&2 || true
    [[ $status != 124 ]] || { echo "${0##*/}: time limit passed" >&2; exit 124; }
    die "the guest ended without a result"
}
