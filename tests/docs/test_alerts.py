"""The webhook and MQTT examples, with a stream, a server and a broker of our own on loopback."""

import json
import queue
import shutil
import socket
import subprocess
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from actionvote import open_video, read_examples
from actionvote.video.reader import read_pictures
from tests.docs.pages import blocks
from tests.video.streams import live_ts, serve, serve_http

STORY = [("start", "jump"), ("end", "jump"), ("start", "wave"), ("end", "wave")]


@pytest.fixture
def run_example(stocked):
    """Run the block that holds a word, with other addresses."""

    def run(word, addresses):
        (block,) = (block for block in blocks("docs/alerts.md") if word in block.text)
        frames = np.array([rgb for _, _, rgb in read_pictures(open_video("monday.mp4"))])
        with serve_http(live_ts(frames), finite=True) as camera:
            text = block.text
            for shown, ours in {**addresses, "rtsp://camera.example.com/live": camera.url}.items():
                text = text.replace(shown, ours)
            assert "example.com" not in text
            exec(replace(block, text=text).compiled(), {})

    return run


@pytest.fixture
def broker(tmp_path):
    """Give the port of a Mosquitto that listens on loopback."""
    program = shutil.which("mosquitto") or shutil.which("mosquitto", path="/usr/sbin")
    if program is None:
        pytest.skip("needs mosquitto")
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    settings = tmp_path / "mosquitto.conf"
    settings.write_text(f"listener {port} 127.0.0.1\nallow_anonymous true\n")
    with subprocess.Popen([program, "-c", settings], stderr=subprocess.PIPE, text=True) as process:
        try:
            assert any(line.endswith(" running\n") for line in process.stderr)
            yield port
        finally:
            process.terminate()


def test_the_webhook_gets_each_update(run_example):
    received = []

    def talk(peer):
        (length,) = (h for h in peer.request_head() if h.lower().startswith("content-length"))
        received.append(json.loads(peer.rfile.read(int(length.split(":")[1]))))
        peer.wfile.write(b"HTTP/1.0 204 No Content\r\n\r\n")

    with serve("http", talk) as server:
        run_example("requests.post", {"https://example.com/hook": server.url})
    assert [(record["state"], record["label"]) for record in received] == STORY
    assert all("started_at" in record for record in received)


def test_the_broker_gets_each_update(run_example, broker):
    mqtt = pytest.importorskip("paho.mqtt.client")
    news, client = queue.SimpleQueue(), mqtt.Client(mqtt.CallbackAPIVersion.VERSION2)
    client.on_subscribe = lambda *_: news.put("subscribed")
    client.on_message = lambda _, __, sent: news.put(
        (sent.topic, json.loads(sent.payload)["label"])
    )
    client.connect("127.0.0.1", broker)
    client.subscribe("gym/#")
    client.loop_start()
    try:
        assert news.get(timeout=30) == "subscribed"
        run_example("paho", {'"example.com"': '"127.0.0.1"', "1883": str(broker)})
        assert [news.get(timeout=30) for _ in STORY] == [(f"gym/{s}", name) for s, name in STORY]
    finally:
        client.disconnect()
        client.loop_stop()
    assert [clip.label for clip in read_examples(Path("alarms"))] == ["jump", "wave"]
