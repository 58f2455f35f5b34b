"""Why a model could not be asked. None of these says anything about the mathematics."""

from typing import Literal

from porism.base.errors import BadInput, Exit, PorismError

Cap = Literal["max_cost", "max_requests", "max_time"]
FailureKind = Literal["auth", "balance", "rate_limited", "overloaded", "transport", "timeout", "rejected"]


class ModelUnusable(BadInput):
    """The chosen model cannot be used until the user changes something."""


class NoKey(ModelUnusable):
    """The variable that should hold the key is not set."""


class BudgetSpent(PorismError):
    """A cap allows no further request."""

    exit_code = Exit.NOT_SETTLED

    def __init__(self, message: str, cap: Cap = "max_cost") -> None:
        super().__init__(message)
        self.cap = cap


class ProviderFailure(PorismError):
    """The provider refused the key or the request, or stayed down through every retry."""

    exit_code = Exit.PROVIDER_FAILURE

    def __init__(self, message: str, kind: FailureKind = "transport") -> None:
        super().__init__(message)
        self.kind = kind
