"""How long to wait before a request is sent again. The clients for models and for SPARQL share this policy."""

import random
import time
from email.utils import parsedate_to_datetime

FIRST_WAIT, LONGEST_WAIT = 0.5, 30.0
LONGEST_RETRY_AFTER = 900.0
RETRIES, RETRIES_IF_UNREACHED = 10, 3


def retry_after(header: str | None) -> float | None:
    """Reads a Retry-After header, which holds seconds or a date. Returns None if it holds neither."""
    if not (header := (header or "").strip()):
        return None
    try:
        seconds = float(header) if header[0].isdigit() else parsedate_to_datetime(header).timestamp() - time.time()
    except ValueError:
        return None
    return max(seconds, 0.0)


def pause(tried: int, asked: float | None) -> float:
    """Returns the seconds to wait after `tried` earlier retries: a growing backoff, or longer if the server `asked`."""
    backoff: float = min(FIRST_WAIT * 2 ** min(tried, 20), LONGEST_WAIT) * random.uniform(0.5, 1)
    return max(backoff, min(asked or 0, LONGEST_RETRY_AFTER))
