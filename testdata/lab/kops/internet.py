"""All that kOps asks of the network. Nothing is forwarded to any host but the emulator.

An HTTPS proxy passes AWS's calls on, serves the release channel, and makes up checksums and image digests from their
URLs. A resolver answers the look-up by which kOps checks that a public zone is delegated.
"""

import datetime
import hashlib
import http.client
import http.server
import json
import re
import socket
import ssl
import struct
import threading
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from isolated import PROXY_PORT

ADDRESS = f"http://127.0.0.1:{PROXY_PORT}"
KEY = ec.generate_private_key(ec.SECP256R1())
PEM = serialization.Encoding.PEM


class Reply(NamedTuple):
    status: int
    body: bytes = b""
    headers: tuple[tuple[str, str], ...] = ()


def certificate(subject: str, extension: x509.ExtensionType) -> bytes:
    def name(text: str) -> x509.Name:
        return x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, text[:64])])

    now, day = datetime.datetime.now(datetime.UTC), datetime.timedelta(days=1)
    builder = x509.CertificateBuilder(name("lab"), name(subject), KEY.public_key(), x509.random_serial_number(), now - day, now + day)
    return builder.add_extension(extension, critical=False).sign(KEY, hashes.SHA256()).public_bytes(PEM)


class Site:
    """The servers of one run of kOps. It writes the authority that kOps has to trust to ca.pem in a folder."""

    def __init__(self, emulator: str, channel: Path, running_kubernetes: str | None, folder: Path) -> None:
        self.emulator = urlsplit(emulator).netloc
        self.channel = channel
        self.running_kubernetes = running_kubernetes
        self.folder = folder
        (folder / "ca.pem").write_bytes(certificate("lab", x509.BasicConstraints(ca=True, path_length=None)))

    def serve(self, proxy: socket.socket, resolver: socket.socket) -> None:
        server = http.server.ThreadingHTTPServer(proxy.getsockname(), Proxy, bind_and_activate=False)
        server.socket, server.site = proxy, self
        server.handle_error = lambda *_: None  # kOps drops its connections as it exits
        threading.Thread(target=server.serve_forever, daemon=True).start()
        threading.Thread(target=resolve, args=(resolver,), daemon=True).start()

    def tls_for(self, host: str) -> ssl.SSLContext:
        chain = self.folder / f"{threading.get_ident()}.pem"
        key = KEY.private_bytes(PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
        chain.write_bytes(certificate(host, x509.SubjectAlternativeName([x509.DNSName(host)])) + key)
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(chain)
        return context

    def made_up(self, host: str, path: str) -> Reply:
        digest = hashlib.sha256((host + path).encode()).hexdigest()
        if path.endswith("/channels/stable"):
            return Reply(200, self.channel.read_bytes())
        if path.endswith((".sha256", ".sha256sum")):
            return Reply(200, digest.encode())
        if path == "/v2/":
            return Reply(200, b"{}")
        if "/manifests/" in path:
            return Reply(200, b"{}", (("Docker-Content-Digest", f"sha256:{digest}"), ("Content-Type", "application/vnd.oci.image.index.v1+json")))
        if path.startswith("/api/v1/nodes") and self.running_kubernetes:
            nodes = {"apiVersion": "v1", "kind": "NodeList", "items": [{"status": {"nodeInfo": {"kubeletVersion": "v" + self.running_kubernetes}}}]}
            return Reply(200, json.dumps(nodes).encode(), (("Content-Type", "application/json"),))
        return Reply(404)


class Proxy(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_CONNECT(self) -> None:
        host = self.path.rsplit(":", 1)[0]
        is_kubernetes = ".elb." in host or host.startswith("api.") and not host.endswith(".amazonaws.com")
        if is_kubernetes:
            return self.send_error(502, "no Kubernetes API runs in the lab")
        self.send_response(200)
        self.end_headers()
        self.request = self.server.site.tls_for(host).wrap_socket(self.connection, server_side=True)
        self.setup()
        self.close_connection = False

    def answer(self) -> None:
        host = self.headers["Host"].rsplit(":", 1)[0]
        is_aws = host.endswith((".amazonaws.com", ".api.aws"))
        reply = self.from_aws(host) if is_aws else self.server.site.made_up(host, self.path)
        self.send_response(reply.status)
        for name, value in ({"Content-Length": str(len(reply.body))} | dict(reply.headers)).items():
            self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(reply.body)

    do_GET = do_HEAD = do_PUT = do_POST = do_DELETE = answer

    def from_aws(self, host: str) -> Reply:
        bucket = re.match(r"(.+)\.s3[.-]", host)
        path = f"/{bucket[1]}{self.path}" if bucket else self.path
        headers = {name: value for name, value in self.headers.items() if name.lower() not in ("host", "expect", "transfer-encoding")}
        connection = http.client.HTTPConnection(self.server.site.emulator)
        connection.request(self.command, path, self.read_body(), headers)
        reply = connection.getresponse()
        kept = [(name.title(), value) for name, value in reply.getheaders() if name.lower() not in ("connection", "transfer-encoding", "date", "server")]
        return Reply(reply.status, reply.read(), tuple(kept))

    def read_body(self) -> bytes:
        if "chunked" not in self.headers.get("Transfer-Encoding", ""):
            return self.rfile.read(int(self.headers.get("Content-Length", 0)))
        body = b""
        while size := int(self.rfile.readline().split(b";")[0], 16):
            body += self.rfile.read(size + 2)[:-2]
        self.rfile.readline()
        return body

    def log_message(self, *_: object) -> None:
        pass


def resolve(server: socket.socket) -> None:
    """Every zone has a name server, and no name has an address."""
    found, not_found = 0x8180, 0x8183
    name_server = b"\xc0\x0c" + struct.pack("!HHIH", 2, 1, 60, 5) + b"\2ns\xc0\x0c"
    while True:
        query, client = server.recvfrom(512)
        question = query[12:query.index(b"\0", 12) + 5]
        wants_name_server = question[-4:-2] == b"\0\2"
        header = query[:2] + struct.pack("!HHHHH", found if wants_name_server else not_found, 1, wants_name_server, 0, 0)
        server.sendto(header + question + (name_server if wants_name_server else b""), client)
