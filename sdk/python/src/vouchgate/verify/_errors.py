class TamperError(Exception):
    """Evidence does not hold."""


class ExpiredError(Exception):
    """A decision is sound, and its time is over."""
