"""The root certificates that TLS trusts, and words for a server's that they do not vouch for."""

import socket
import ssl
from urllib.parse import urlsplit

import certifi

_PORTS = {"rtsps": 322, "rtmps": 443}


def roots() -> str:
    """The file named by ``SSL_CERT_FILE``, or else the system's, or else Mozilla's list.

    PyAV's Linux wheels look only where Red Hat keeps its own.
    """
    return ssl.get_default_verify_paths().cafile or certifi.where()


def blame_certificate(error: BaseException | None) -> str | None:
    """Say what is wrong with a certificate, if one led to `error`."""
    while error is not None:
        if isinstance(error, ssl.SSLCertVerificationError):
            reason = error.verify_message.rstrip(".")
            return f"its certificate is refused: {reason} (SSL_CERT_FILE names those to trust)"
        error = error.__context__
    return None


def check_certificate(address: str, timeout: float) -> None:
    """Raise `OSError` if an RTSPS or RTMPS server's certificate is refused.

    FFmpeg says no more of that than "Input/output error".
    """
    try:
        parts = urlsplit(address)
        server = parts.hostname, parts.port or _PORTS[parts.scheme]
        with socket.create_connection(server, timeout) as link:
            context = ssl.create_default_context(cafile=roots())
            context.wrap_socket(link, server_hostname=parts.hostname).close()
    except (OSError, ValueError) as error:
        if cause := blame_certificate(error):
            raise OSError(None, cause) from None
