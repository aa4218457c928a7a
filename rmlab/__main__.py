"""Start the rmlab command, which Ctrl-C ends quietly even while it is still loading."""

import sys


def main() -> None:
    try:
        from rmlab import cli

        cli.main()
    except KeyboardInterrupt:
        sys.exit(130)


if __name__ == "__main__":
    main()
