"""``python -m actionvote`` is the ``actionvote`` command."""

from actionvote.cli.app import main

if __name__ == "__main__":
    main()
