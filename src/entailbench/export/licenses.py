"""States a licence as the Hugging Face Hub wants it. The Hub refuses a card whose licence is not one of its ids."""

import re

# The ids that data sets are likely to have. Any other licence is stated as "other", which the Hub always accepts.
_HUB_IDS = re.compile(
    r"cc|cc0-1\.0|cc-by(-sa|-nc|-nc-sa|-nc-nd)?-[34]\.0|cc-by-nd-4\.0|cc-by(-nc|-nc-sa)?-2\.0|cc-by-2\.5"
    r"|odc-by|odbl|pddl|cdla-sharing-1\.0|cdla-permissive-[12]\.0|gfdl|mit|apache-2\.0|bsd(-[23]-clause)?|isc"
    r"|l?gpl|gpl-2\.0|lgpl-2\.1|[al]?gpl-3\.0|mpl-2\.0|epl-[12]\.0|eupl-1\.[12]|unlicense|other|unknown"
)


def hub_license(name: str | None) -> dict[str, str]:
    """Returns the card's keys for a licence as its owner wrote it, such as "CC BY 4.0"."""
    slug = re.sub(r"[^a-z0-9.]+", "-", (name or "unknown").lower()).strip("-.")
    return {"license": slug} if _HUB_IDS.fullmatch(slug) else {"license": "other", "license_name": slug or "other"}
