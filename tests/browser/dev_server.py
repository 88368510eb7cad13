"""A dev server: `python dev_server.py PORT_FILE [PORT]`. `/html?BODY` serves that body."""

import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import unquote

SHOP = """<title>Shop</title><h1>Cart</h1><p>Two <b>ripe</b> pears</p>
<button onclick="cart.total()">Pay</button>"""


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    wbufsize = -1

    def do_GET(self):
        path, _, query = self.path.partition("?")
        status, body, headers = 200, unquote(query), {"Content-Type": "text/html; charset=utf-8"}
        if path == "/":
            body = SHOP
        elif path == "/js":
            headers["Content-Type"] = "text/javascript"
        elif path == "/redirect":
            status, headers["Location"] = 302, body
        elif path == "/cookie":
            headers["Set-Cookie"], body = body, "set"
        elif path == "/echo":
            body = f"{self.headers['Cookie']} {self.headers['Authorization']}"
        elif path == "/download":
            headers["Content-Disposition"] = "attachment; filename=saved-by-the-page.txt"
        elif path == "/private":
            status, headers["WWW-Authenticate"] = 401, "Basic realm=shop"
        elif path == "/links":
            rows = (f'<li><a href="/item/{n}">Item number {n}</a>' for n in range(int(body)))
            body = f"<title>Links</title><ul>{''.join(rows)}</ul>"
            body += "<button onclick=\"this.innerText='Pressed'\">Last</button>"
        elif path != "/html":
            status = 404
        self.send_response(status)
        for name, value in {**headers, "Content-Length": len(body.encode())}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body.encode())

    do_POST = do_GET  # noqa: N815

    def log_message(self, *_):
        pass


if __name__ == "__main__":
    server = ThreadingHTTPServer(("127.0.0.1", int([*sys.argv, 0][2])), Handler)
    Path(f"{sys.argv[1]}.draft").write_text(str(server.server_port))
    Path(f"{sys.argv[1]}.draft").rename(sys.argv[1])
    server.serve_forever()
