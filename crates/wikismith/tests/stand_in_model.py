"""A model on loopback that ends every turn at once, for the real clients to talk to."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

USAGE = {"input_tokens": 1, "output_tokens": 1, "total_tokens": 2}
MESSAGE = {"id": "m", "type": "message", "role": "assistant", "usage": USAGE}
ANTHROPIC = [
    {"type": "message_start", "message": {**MESSAGE, "model": "m", "content": []}},
    {
        "type": "content_block_start",
        "index": 0,
        "content_block": {"type": "text", "text": ""},
    },
    {
        "type": "content_block_delta",
        "index": 0,
        "delta": {"type": "text_delta", "text": "Done."},
    },
    {"type": "content_block_stop", "index": 0},
    {"type": "message_delta", "delta": {"stop_reason": "end_turn"}, "usage": USAGE},
    {"type": "message_stop"},
]
OPENAI = [
    {"type": "response.created", "response": {"id": "r"}},
    {
        "type": "response.output_item.done",
        "item": {**MESSAGE, "content": [{"type": "output_text", "text": "Done."}]},
    },
    {"type": "response.completed", "response": {"id": "r", "usage": USAGE}},
]
GEMINI = [
    {
        "candidates": [
            {
                "content": {"role": "model", "parts": [{"text": "Done."}]},
                "finishReason": "STOP",
            }
        ]
    }
]


class Model(ThreadingHTTPServer):
    """`asked` has the body of each request."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.asked = []
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, daemon=True).start()


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["content-length"]))
        self.server.asked.append(body.decode())
        self.send_response(200)
        self.send_header("content-type", "text/event-stream")
        self.end_headers()
        by_path = {"/responses": OPENAI, "/v1/messages": ANTHROPIC}
        for event in by_path.get(self.path.split("?")[0], GEMINI):
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())

    def log_message(self, *_):
        pass
