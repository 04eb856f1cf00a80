"""Speed and memory, beside a peer in the same run. Linux only, since it reads memory from /proc."""

import speed_dashboard
import speed_labelling
import speed_library
import speed_scale
from common import parser_with_folder, print_header, print_row

PARTS = {
    "library": speed_library.ratios,
    "drag": speed_dashboard.drag,
    "frames": speed_dashboard.frames,
    "next-text": speed_labelling.next_text,
    "refit": speed_labelling.refit,
    "scale": speed_scale.growth,
    "memory": speed_scale.ceilings,
    "sessions": speed_dashboard.sessions,
}


def main() -> None:
    parser = parser_with_folder(__doc__)
    parser.add_argument("--only", nargs="+", choices=list(PARTS), default=list(PARTS))
    options = parser.parse_args()
    print_header(["Work", "Ours", "Beside", "Result", "Target", "Met"])
    for part in options.only:
        for *cells, is_met in PARTS[part](options.folder):
            print_row([*cells, {True: "yes", False: "**missed**", None: ""}[is_met]])


if __name__ == "__main__":
    main()
