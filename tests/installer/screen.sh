# Sourced by the checks of packages: a scratch folder with an awkward name, a screen, and a hand to use the window.
set -euo pipefail
project=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
smoke=("$("$project/run" prefix "$project/tests/installer/environment.yml")/bin/python" "$project/tests/installer/smoke.py")
scratch=$(mktemp -d --suffix=" Тест 模型")
export LC_ALL=C.UTF-8

Xvfb -displayfd 3 -screen 0 1366x768x24 -ac 3>"$scratch/display" &
screen=$!
trap 'clean_up; kill $screen; rm -rf --one-file-system "$scratch"' EXIT

# within SECONDS COMMAND... repeats the command until it succeeds.
within() {
    local end=$((SECONDS + $1))
    until "${@:2}" >/dev/null 2>&1; do
        [ $SECONDS -lt $end ] || { echo "timed out: ${*:2}" >&2; return 1; }
        sleep 0.2
    done
}

holds_a_picture() { find "$1" -name '*.png' | grep .; }

# draw_in_window PICTURES SCREENSHOT asks the window that is opening for a fox, and waits until it is in that folder.
draw_in_window() {
    within 120 xdotool search --onlyvisible --class '^tintype(.exe)?$'
    sleep 2
    xdotool search --onlyvisible --class '^tintype(.exe)?$' windowfocus --sync type "a fox"
    xdotool key ctrl+Return
    within 120 holds_a_picture "$1"
    echo "from opening the package to the first picture: $SECONDS s"
    sleep 1
    import -window root "$2"
}

within 10 test -s "$scratch/display"
DISPLAY=:$(cat "$scratch/display")
export DISPLAY
