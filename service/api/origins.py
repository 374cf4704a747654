"""Whether a request was made by another site's page."""

import ipaddress
from urllib.parse import urlsplit

from starlette.datastructures import Headers


def is_from_another_site(method: str, headers: Headers) -> bool:
    """Following a link is not. Programs send none of these headers."""
    site, origin = headers.get("sec-fetch-site"), headers.get("origin")
    if site == "same-origin":
        return False  # the browser's word holds even where a proxy has changed Host
    if origin is not None:
        return origin.partition("://")[2].lower() != headers.get("host", "").lower()
    return site not in (None, "none") and (method, headers.get("sec-fetch-dest")) != ("GET", "document")


def names_this_machine(host_header: str, listening_on: str) -> bool:
    """Another site can point a name of its own at loopback, but its page then sends that name as Host."""
    try:
        name = urlsplit(f"//{host_header}").hostname or ""
        if name in ("localhost", listening_on.lower()) or name.endswith(".localhost"):
            return True
        return ipaddress.ip_address(name).is_loopback
    except ValueError:
        return False
