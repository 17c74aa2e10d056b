"""Real HTTP and RTSP servers on loopback, for tests of live sources.

::

    with serve_http(live_ts(pictures), pace=25) as server:   # or serve_rtsp(pictures)
        for frames in read_live(server.url, size=120): ...

Each connection gets the same content and is then closed, unless `hold` keeps it open and silent.
"""

import base64
import io
import re
import socketserver
import ssl
import struct
import threading
import time
from contextlib import contextmanager, suppress

import av

from tests.video.clips import encode

LOW_DELAY = {"tune": "zerolatency", "preset": "ultrafast"}


def live_ts(pictures):
    """An MPEG-TS stream as a camera would send it, cut into one piece for each picture."""
    data = encode(io.BytesIO(), pictures, format="mpegts", options=LOW_DELAY).getvalue()
    with av.open(io.BytesIO(data)) as container:
        cuts = [packet.pos for packet in container.demux() if packet.size][1:]
    return [data[start:stop] for start, stop in zip([0, *cuts], [*cuts, len(data)], strict=True)]


@contextmanager
def serve(scheme, talk, tls=None):
    """Call `talk` for each connection. With a `tls` context, the scheme gains its "s"."""

    class Handler(socketserver.StreamRequestHandler):
        disable_nagle_algorithm = True

        def handle(self):
            with suppress(ConnectionError, ssl.SSLError):
                talk(self)

        def request_head(self):
            lines = []
            while line := self.rfile.readline().decode().strip():
                lines.append(line)
            server.requests.append(lines)
            return lines

        def send(self, parts, pace):
            began = time.monotonic()
            for index, part in enumerate(parts):
                due = began + index / pace if pace else 0
                if server.closing.wait(max(due - time.monotonic(), 0)):
                    return
                self.wfile.write(part)
                server.sent.append(time.monotonic())

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler) as server:
        if tls:
            server.socket, scheme = tls.wrap_socket(server.socket, server_side=True), f"{scheme}s"
        server.root = f"{scheme}://127.0.0.1:{server.server_address[1]}"
        server.url = f"{server.root}/stream"
        server.requests, server.sent, server.closing = [], [], threading.Event()
        thread = threading.Thread(target=server.serve_forever, args=(0.02,))
        thread.start()
        try:
            yield server
        finally:
            server.closing.set()
            server.shutdown()
            thread.join()


def serve_http(parts, *, pace=None, finite=False, hold=False, status="200 OK", kind="video/mp2t"):
    """Serve `parts`, `pace` of them a second. A `finite` reply states its length, as for a file."""

    def talk(peer):
        peer.request_head()
        length = f"Content-Length: {sum(map(len, parts))}\r\n" if finite else ""
        peer.wfile.write(f"HTTP/1.0 {status}\r\nContent-Type: {kind}\r\n{length}\r\n".encode())
        peer.send(parts, pace)
        if hold:
            peer.server.closing.wait()

    return serve("http", talk)


def serve_site(pages, *, tls=None):
    """Serve `pages` by path, below `server.root`. Bytes are a file, and a string is a redirect."""

    def talk(peer):
        if not (lines := peer.request_head()):
            return
        page = pages.get(lines[0].split()[1].partition("?")[0])
        status, head, body = "200 OK", "", page() if callable(page) else page
        if body is None:
            status, body = "404 Not Found", b""
        elif isinstance(body, str):
            status, head, body = "302 Found", f"Location: {body}\r\n", b""
        elif span := re.search(r"Range: bytes=(\d+)-(\d+)", "\n".join(lines)):
            status, body = "206 Partial Content", body[int(span[1]) : int(span[2]) + 1]
        head = f"HTTP/1.0 {status}\r\n{head}Content-Length: {len(body)}\r\n\r\n"
        peer.wfile.write(head.encode() + body)

    return serve("http", talk, tls)


def serve_rtsp(pictures, *, pace=25, login=None, hold=False, tls=None):
    """Serve H.264 as RTP inside the RTSP connection. `login` is ``user:password``."""
    raw = encode(io.BytesIO(), pictures, format="h264", options=LOW_DELAY).getvalue()
    with av.open(io.BytesIO(raw)) as container:
        units = [bytes(packet) for packet in container.demux() if packet.size]
    parts, sequence = [], 0
    for index, unit in enumerate(units):
        pieces = [nal.rstrip(b"\0") for nal in unit.split(b"\0\0\1") if nal.strip(b"\0")]
        part = b""
        for place, nal in enumerate(pieces, 1):
            kind = 96 + 128 * (place == len(pieces))
            rtp = struct.pack(">BBHII", 0x80, kind, sequence, 3600 * (index + 1), 1) + nal
            part, sequence = part + struct.pack(">cBH", b"$", 0, len(rtp)) + rtp, sequence + 1
        parts.append(part)
    description = "v=0\r\ns=test\r\nt=0 0\r\nm=video 0 RTP/AVP 96\r\na=rtpmap:96 H264/90000\r\n"
    password = login and f"Authorization: Basic {base64.b64encode(login.encode()).decode()}"

    def talk(peer):
        while lines := peer.request_head():
            method, status, body = lines[0].split()[0], "200 OK", ""
            head = [line for line in lines if line.startswith("CSeq")]
            if password and password not in lines:
                status = "401 Unauthorized"
                head.append('WWW-Authenticate: Basic realm="test"')
            elif method == "DESCRIBE":
                body = description
                head += ["Content-Type: application/sdp", f"Content-Length: {len(body)}"]
            elif method == "SETUP":
                head += ["Transport: RTP/AVP/TCP;unicast;interleaved=0-1", "Session: 1"]
            peer.wfile.write("\r\n".join([f"RTSP/1.0 {status}", *head, "", body]).encode())
            if method == "PLAY" and status == "200 OK":
                peer.send(parts, pace)
                if hold:
                    peer.server.closing.wait()
                return

    return serve("rtsp", talk, tls)
