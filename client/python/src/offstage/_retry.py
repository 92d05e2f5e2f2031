"""Whether a call that failed is made again, and when."""

import logging
import random
import time

from offstage._connection import Connection, Failure
from offstage.errors import (
    DeadlineExceededError,
    DeviceLostError,
    QueueFullError,
    StalledError,
    UnavailableError,
    error_for,
)

_FIRST_PAUSE = 0.1
_LONGEST_PAUSE = 10.0
_BRIEF = 1.0
# A job that keeps being there when a device or a server goes down may be the cause, and must not visit them all.
_STRIKES = 3

_log = logging.getLogger("offstage.retry")
_chance = random.SystemRandom()  # The program's own generator may be seeded, alike in every worker.


class Retry:
    """`timeout` is seconds for all the tries together."""

    def __init__(self, connection: Connection, timeout: float | None) -> None:
        self._connection = connection
        self._start = time.monotonic()
        self._timeout = timeout
        self._retries = 0
        self._strikes = 0

    def time_left(self) -> float | None:
        return None if self._timeout is None else max(self._start + self._timeout - time.monotonic(), 0)

    def may_pass(self, failure: Failure) -> bool:
        """Whether it says nothing against the job itself."""
        if isinstance(failure.error, UnavailableError):
            return not self._connection.settings.private  # No other will take a private server's place.
        return isinstance(failure.error, QueueFullError | StalledError | DeviceLostError)

    def pause_after(self, failure: Failure, accepted: bool) -> float:
        """Seconds to wait before the job is sent again. Raises the failure if it is not to be.

        `accepted`: the server had begun to draw.
        """
        if not self._connection.answered:  # The address is probably wrong.
            return self.brief_pause_after(failure)
        error = failure.error
        if not self.may_pass(failure):
            raise error
        if isinstance(error, DeviceLostError) or (accepted and not failure.reported):
            self._strikes += 1
        if self._retries >= self._connection.settings.retries or self._strikes >= _STRIKES:
            if self._retries == 0:
                raise error
            raise error_for(error.reason, f"{error} (gave up after {self._retries + 1} tries)")
        pause = self._next_pause()
        if self._outlasts_timeout(pause):
            raise DeadlineExceededError(f"the timeout leaves no time to try again: {error}") from error
        _log.info("%s (retrying in %.1f s)", error, pause)
        return pause

    def brief_pause_after(self, failure: Failure) -> float:
        """The same, but only within a second of the start, and quietly."""
        if not self.may_pass(failure) or self._retries >= self._connection.settings.retries:
            raise failure.error
        pause = self._next_pause()
        if time.monotonic() + pause > self._start + _BRIEF or self._outlasts_timeout(pause):
            raise failure.error
        return pause

    def reset(self) -> None:
        """A new frame has come, so the counts start again."""
        self._retries = self._strikes = 0

    def _outlasts_timeout(self, pause: float) -> bool:
        left = self.time_left()
        return left is not None and pause >= left

    def _next_pause(self) -> float:
        """Chance keeps clients that failed together from coming back together."""
        most = min(_FIRST_PAUSE * (1 << min(self._retries, 16)), _LONGEST_PAUSE)
        self._retries += 1
        return _chance.uniform(most / 2, most)
