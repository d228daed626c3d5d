"""The numbered events of one server, and their stream."""

from __future__ import annotations

import asyncio
import json
import threading
import time
from collections import deque
from collections.abc import AsyncIterator, Callable, Iterable, Mapping
from itertools import islice
from typing import Any

KEPT = 100_000
_HEARTBEAT_SECONDS = 15


class Events:
    """Added to from any thread."""

    def __init__(self, kept: int = KEPT) -> None:
        # Numbering starts from the clock, so that an earlier server's id is never taken for one of ours.
        self.last = int(time.time() * 1000) * 1000
        self._frames: deque[str] = deque(maxlen=kept)
        self._lock = threading.Lock()
        self._wakers: set[Callable[[], object]] = set()
        self._closed = False

    def add(self, events: Iterable[Mapping[str, Any]]) -> None:
        with self._lock:
            for event in events:
                self.last += 1
                self._frames.append(_frame(self.last, {"time": time.time(), **event}))
            for wake in self._wakers:
                wake()

    def close(self) -> None:
        self._closed = True
        self.add(())

    def after(self, since: int) -> tuple[list[str], int]:
        """The frames that follow `since`, and the id of the last."""
        with self._lock:
            missed, kept = self.last - since, len(self._frames)
            if 0 <= missed <= kept:
                return list(islice(reversed(self._frames), missed))[::-1], self.last
            reset = [_frame(self.last - kept, {"time": time.time(), "event": "reset"})] if since else []
            return [*reset, *self._frames], self.last

    async def stream(self, since: int) -> AsyncIterator[str]:
        loop, news = asyncio.get_running_loop(), asyncio.Event()

        def wake() -> None:
            loop.call_soon_threadsafe(news.set)

        with self._lock:
            self._wakers.add(wake)
        try:
            # An id with no data is no event, but a client that drops before the first one resumes from it.
            yield f"retry: 1000\nid: {since}\n\n"
            while not self._closed:
                news.clear()
                frames, since = self.after(since)
                if frames:
                    yield "".join(frames)
                try:
                    await asyncio.wait_for(news.wait(), _HEARTBEAT_SECONDS)
                except TimeoutError:
                    yield ":\n\n"
        finally:
            with self._lock:
                self._wakers.discard(wake)


def _frame(number: int, event: Mapping[str, Any]) -> str:
    return f"id: {number}\ndata: {json.dumps({**event, 'id': number})}\n\n"
