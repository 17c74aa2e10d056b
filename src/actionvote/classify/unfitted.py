"""The error for use before `fit`. It needs scikit-learn, so import it only to raise it."""

from sklearn import exceptions

from actionvote.errors import UsageError


class NotFittedError(UsageError, exceptions.NotFittedError):  # type: ignore[misc]
    """An estimator was asked for answers before it was taught."""
