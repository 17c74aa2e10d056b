"""How long work reports to whoever started it."""

from collections.abc import Callable

from actionvote.errors import InputError

Progress = Callable[[float, float], None]
"""Called with how much is done and how much there is in all."""

OnError = Callable[[InputError], None]
"""Called for each input that cannot be used. The work goes on without that input."""
