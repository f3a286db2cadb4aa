"""A way to S3 that counts requests, and fails them when told to."""

import http.client
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Proxy(ThreadingHTTPServer):
    """`fault(method, path)` gives "drop", "cut", an HTTP status, or None to let a request pass."""

    request_queue_size = 64

    def __init__(self, target):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.target, self.requests, self.fault = target, [], None
        #: `policy(method, path, headers)` gives S3's status and code for a refusal, or None.
        self.policy = None
        #: The size of each part of an upload.
        self.uploads = []
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def handle_error(self, *_):
        """Clients get killed in the middle of requests."""


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def relay(self):
        length = int(self.headers.get("Content-Length", 0))
        body = self.rfile.read(length)
        self.server.requests.append((self.command, self.path))
        if "partNumber=" in self.path:
            self.server.uploads.append(length)
        decide = self.server.fault
        fault = decide and decide(self.command, self.path)
        policy = self.server.policy
        refusal = policy and policy(self.command, self.path, self.headers)
        if fault == "drop" or len(body) < length:
            self.close_connection = True
        elif refusal:
            status, code = refusal
            said = f"<Error><Code>{code}</Code><Message>{code}</Message></Error>".encode()
            said = b"" if self.command == "HEAD" else said
            self.answer(status, [("Content-Length", str(len(said)))], said)
        elif isinstance(fault, int):
            self.answer(fault, [("Content-Length", "0")], b"")
        else:
            status, headers, content = self.forward(body)
            self.close_connection = fault == "cut"
            self.answer(status, headers, content[: len(content) // 2] if fault else content)

    def forward(self, body):
        connection = http.client.HTTPConnection("127.0.0.1", self.server.target)
        try:
            headers = {key: value for key, value in self.headers.items() if key.lower() != "expect"}
            connection.request(self.command, self.path, body, headers)
            response = connection.getresponse()
            content = response.read()
        finally:
            connection.close()
        headers = [pair for pair in response.getheaders() if pair[0] != "Transfer-Encoding"]
        if response.chunked:
            headers.append(("Content-Length", str(len(content))))
        return response.status, headers, content

    def answer(self, status, headers, content):
        self.send_response_only(status)
        for header in headers:
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(content)

    do_GET = do_HEAD = do_PUT = do_POST = do_DELETE = relay

    def log_message(self, *_):
        pass
