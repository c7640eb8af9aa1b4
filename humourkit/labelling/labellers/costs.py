"""What requests cost, and a limit that their cost never passes."""

import math
from dataclasses import dataclass

from humourkit.errors import InputError


@dataclass(frozen=True)
class Price:
    """What a million tokens cost, read and written, in any currency."""

    input: float
    output: float

    def __post_init__(self) -> None:
        if not (0 <= self.input < math.inf and 0 <= self.output < math.inf):
            raise InputError("--input-price and --output-price must be numbers from 0.")

    def of(self, read: float, written: float) -> float:
        """Return the cost of so many tokens read and written."""
        return (read * self.input + written * self.output) / 1e6


def price_from(input_price: float | None, output_price: float | None) -> Price | None:
    """Return the price that two options state, or None if neither is given."""
    if input_price is None and output_price is None:
        return None
    if input_price is None or output_price is None:
        raise InputError("Give both --input-price and --output-price, each for a million tokens.")
    return Price(input_price, output_price)


@dataclass
class Budget:
    """What has been spent. A request is sent only once the most that it can cost has been set aside."""

    limit: float = math.inf
    spent: float = 0.0
    _reserved: float = 0.0
    open_requests: int = 0

    def reserve(self, most: float) -> bool:
        """Set `most` aside for a request, and return whether there was room."""
        if self.spent + self._reserved + most > self.limit:
            return False
        self._reserved, self.open_requests = self._reserved + most, self.open_requests + 1
        return True

    def settle(self, most: float, cost: float) -> None:
        """Replace what was set aside for a request with what it cost."""
        self._reserved, self.open_requests = self._reserved - most, self.open_requests - 1
        self.spent += cost
