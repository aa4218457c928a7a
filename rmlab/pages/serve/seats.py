"""Seat the class. Each open lesson has a seat and a kernel, so there are never more kernels than seats."""

import asyncio
import time
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from rmlab import limits


@dataclass(eq=False)
class Seat:
    """One open lesson's place. A pupil is a browser, told from the others by the cookie that it got with the token."""

    pupil: str
    kernel_id: str | None = None
    is_loading: bool = True
    last_seen: float = field(default_factory=time.monotonic)
    left_at: float | None = None
    # The seat that this one replaced, whose kernel must end before this one's starts.
    replaces: "Seat | None" = None
    # Held while the kernel starts or ends, so that the two never overlap.
    changing: asyncio.Lock = field(default_factory=asyncio.Lock)

    @property
    def is_left(self) -> bool:
        return self.left_at is not None


class Seats:
    """The `most` seats of a class, and their kernels. `kernels` is Jupyter's kernel manager."""

    def __init__(self, most: int, kernels: Any) -> None:
        self.most, self._kernels = most, kernels
        self._taken: list[Seat] = []

    async def take(self, pupil: str) -> Seat | None:
        """Take a seat for a lesson that a pupil opens. Return None if every seat has another pupil in it."""
        while not (seat := self._take_at_once(pupil)):
            if not any(each.is_left for each in self._taken):
                return None
            await asyncio.sleep(0.2)  # A seat is being kept for someone who may not come back.
        await self._end_kernel(seat)
        return seat

    def _take_at_once(self, pupil: str) -> Seat | None:
        """Take a free seat, or else one that this pupil has left or that is somebody's second tab.

        Nothing is awaited between the count and the taking, so pupils who arrive together cannot slip past it.
        """
        self._taken = [seat for seat in self._taken if not self._is_free(seat)]
        his_own = [seat for seat in reversed(self._taken) if seat.pupil == pupil]
        to_give_up = [seat for seat in his_own if seat.is_left]
        if not to_give_up and len(self._taken) >= self.most:
            # The page that he is leaving may not have said so yet. Failing that, a pupil comes before a second tab.
            tabs = Counter(seat.pupil for seat in self._taken if not seat.is_left)
            to_give_up = his_own or [seat for seat in self._taken if not seat.is_left and tabs[seat.pupil] > 1]
            if not to_give_up or (not his_own and any(seat.is_left for seat in self._taken)):
                return None
        seat = Seat(pupil)
        if to_give_up:
            seat.replaces = to_give_up[0]
            seat.replaces.left_at = time.monotonic()
            self._taken.remove(seat.replaces)
        self._taken.append(seat)
        return seat

    def _is_free(self, seat: Seat) -> bool:
        """Tell whether a seat can go to another. It is kept for a moment, for a pupil who is following a link."""
        if seat.left_at is None or seat.kernel_id or seat.replaces or seat.changing.locked():
            return False
        has_another = any(other.pupil == seat.pupil and not other.is_left for other in self._taken)
        return has_another or time.monotonic() - seat.left_at > limits.SEAT_KEPT_SECONDS

    async def start_kernel(self, seat: Seat, **options: Any) -> str | None:
        """Start a seat's kernel. Return its id, or None if the pupil has left meanwhile."""
        async with seat.changing:
            if not seat.is_left:
                seat.kernel_id = await self._kernels.start_kernel(**options)
            return seat.kernel_id

    def with_kernel(self, kernel_id: str) -> Seat | None:
        return next((seat for seat in self._taken if seat.kernel_id == kernel_id), None)

    async def leave(self, seat: Seat) -> None:
        if not seat.is_left:
            seat.left_at = time.monotonic()
        await self._end_kernel(seat)

    async def _end_kernel(self, seat: Seat) -> None:
        """End a seat's kernel at once, since a pupil's kernel holds nothing to save."""
        async with seat.changing:
            if seat.replaces:
                await self._end_kernel(seat.replaces)
                seat.replaces = None
            kernel_id, seat.kernel_id = seat.kernel_id, None
            if kernel_id and kernel_id in self._kernels:
                await self._kernels.shutdown_kernel(kernel_id, now=True)

    async def call_the_roll(self) -> None:
        """Free the seat of each pupil whose browser has been away too long, or whose kernel has died.

        Jupyter's own culling counts from a kernel's last work. It would end the kernel of a pupil who has been reading
        for a while as soon as his connection dropped, with no time for it to come back.
        """
        for seat in list(self._taken):
            if seat.is_left or seat.is_loading:
                continue
            kernel_id = seat.kernel_id
            if kernel_id not in self._kernels or not await self._kernels.get_kernel(kernel_id).is_alive():
                await self.leave(seat)
            elif self._kernels.kernel_model(kernel_id)["connections"] > 0:
                seat.last_seen = time.monotonic()
            elif time.monotonic() - seat.last_seen > limits.ABSENT_SECONDS:
                await self.leave(seat)
