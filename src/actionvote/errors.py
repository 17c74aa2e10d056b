"""The errors and warnings that are meant for users."""


class ActionVoteError(Exception):
    """Base of every error that actionvote raises on purpose."""


class InputError(ActionVoteError):
    """A file or stream cannot be used. Prints as ``source: cause``."""

    def __init__(self, source: object, cause: str) -> None:
        # Both go into ``args`` so that the error survives the trip back from a cluster.
        super().__init__(str(source), cause)
        self.source = str(source)
        self.cause = cause

    def __str__(self) -> str:
        return f"{self.source}: {self.cause}"


class OutputError(InputError):
    """A file cannot be written. Whatever stood at its path is untouched."""


class DataError(ActionVoteError):
    """Everything that is wrong with a set of examples, one problem to a line."""

    def __init__(self, problems: list[str]) -> None:
        super().__init__(problems)
        self.problems = problems

    def __str__(self) -> str:
        return "\n".join(self.problems)


class ClusterError(ActionVoteError):
    """The Dask cluster cannot be reached, or cannot do the work."""


class WeightsError(ActionVoteError):
    """The appearance preset's network cannot be fetched, or its file is damaged."""


class UsageError(ActionVoteError, ValueError):
    """The arguments are out of range or do not go together."""


class ActionVoteWarning(UserWarning):
    """There is a result, but the user should know how it came about."""
