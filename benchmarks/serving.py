"""A server of our own on loopback, and requests to it."""

import json
import re
import signal
import subprocess
import sys
from contextlib import contextmanager

import psutil


@contextmanager
def serving(*options):
    """Gives the process and its port."""
    command = [sys.executable, "-m", "cprm", "serve", "--port", "0", *options]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            port = next(int(found[1]) for line in server.stderr if (found := re.search(r":(\d+)/", line)))
            yield psutil.Process(server.pid), port
        finally:
            server.send_signal(signal.SIGINT)


def post(connection, route, /, **body):
    connection.request("POST", route, json.dumps(body).encode(), {"Content-Type": "application/json"})
    response = connection.getresponse()
    return response.status, response.read()
