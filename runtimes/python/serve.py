"""Answer each posted image with its three likeliest labels. One classifier serves every thread.

python serve.py run.openvino --port 8000
curl --data-binary @photo.jpg http://127.0.0.1:8000

It has no authentication, so it listens on this machine only.
"""

import argparse
import json
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from snf_deploy.errors import InputError, SnfError
from snf_deploy.runtime import Classifier

MAX_BYTES = 64 << 20


class Handler(BaseHTTPRequestHandler):
    classifier: Classifier
    timeout = 30

    def do_POST(self) -> None:
        length = self.headers.get("Content-Length", "")
        if not length.isdecimal() or int(length) > MAX_BYTES:
            return self.reply(413, {"error": f"Send an image of at most {MAX_BYTES >> 20} MiB, with its length."})
        try:
            top = self.classifier.predict(self.rfile.read(int(length))).top(3)
        except SnfError as error:
            return self.reply(400 if isinstance(error, InputError) else 500, {"error": str(error)})
        self.reply(200, {"top": [{"label": label, "score": score} for label, score in top]})

    def reply(self, status: int, content: object) -> None:
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(content).encode())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bundle")
    parser.add_argument("--port", type=int, default=8000, help="0 takes a free one")
    arguments = parser.parse_args()
    try:
        Handler.classifier = Classifier(arguments.bundle)
        server = ThreadingHTTPServer(("127.0.0.1", arguments.port), Handler)
    except (SnfError, OSError) as error:
        sys.exit(f"Error: {error}")
    print(f"http://127.0.0.1:{server.server_port}", flush=True)
    server.serve_forever()


if __name__ == "__main__":
    main()
