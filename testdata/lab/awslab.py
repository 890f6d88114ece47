#!/usr/bin/env python3
"""A loopback AWS (moto) that can replay a recorded cluster, and counts calls and injects faults.

Prints "ready http://127.0.0.1:PORT" once it serves. The control routes:

    GET    /_lab/calls    counts by IAM action, the writes and the throttled among them, and the services that each access key called
    DELETE /_lab/calls    zero the counts
    POST   /_lab/faults   {"latency_ms": 50, "deny": ["ec2:DescribeVolumes"]}, or any other field of refusals.Faults; {} clears
    POST   /_lab/volumes  {"region": "eu-west-1", "count": 10000}: make that many untagged volumes
"""

import argparse
import base64
import collections
import gzip
import io
import json
import logging
import os
import re
import sys
import threading
import time
from collections.abc import Callable, Iterable
from typing import Any
from urllib.parse import parse_qsl

os.environ.setdefault("MOTO_IAM_LOAD_MANAGED_POLICIES", "true")

import moto_fixes
import moto_machines
import short_pages
from moto.core import DEFAULT_ACCOUNT_ID
from moto.ec2.models import ec2_backends
from moto.moto_api._internal import mock_random
from moto.moto_server.werkzeug_app import DomainDispatcherApplication, create_backend_app
from refusals import Call, Faults, past_limit
from werkzeug.serving import make_server
from werkzeug.test import Client
from werkzeug.wrappers import Request, Response

READ_PREFIXES = ("Describe", "List", "Get", "Head", "GET", "HEAD", "AssumeRole")


def rest_action(request: Request, service: str) -> str:
    """Name a call to a REST API as IAM does. One that is not listed keeps its HTTP method."""
    path = request.path.strip("/")
    if request.method not in ("GET", "HEAD"):
        return request.method
    if service == "route53":
        for part, action in (("/rrset", "ListResourceRecordSets"), ("hostedzonesbyvpc", "ListHostedZonesByVPC"), ("hostedzone/", "GetHostedZone"),
                             ("hostedzonesbyname", "ListHostedZonesByName"), ("hostedzone", "ListHostedZones")):
            if part in path:
                return action
    if service == "s3" and "/" in path:
        return "GetObject" + next((name.title() for name in ("acl", "tagging") if name in request.args), "")
    if service == "s3":
        return "GetBucketAcl" if "acl" in request.args else "ListBucket"
    return request.method


def identify(request: Request) -> Call:
    """Name a signed AWS request."""
    scope = re.search(r"Credential=[^/]*/\d+/([^/]+)/([^/]+)/", request.headers.get("Authorization", ""))
    region, service = scope.groups() if scope else ("us-east-1", "s3")
    if target := request.headers.get("X-Amz-Target"):
        return Call(region, service, target.rsplit(".", 1)[-1], {}, speaks_json=True)
    if request.mimetype == "application/x-www-form-urlencoded" and service != "s3":
        params = dict(parse_qsl(request.get_data(as_text=True)))
        return Call(region, service, params.get("Action", "?"), params, speaks_json=False)
    resource = "arn:aws:s3:::" + request.path.strip("/") if service == "s3" else "*"
    return Call(region, service, rest_action(request, service), {}, speaks_json=False, resource=resource)


def reseed(seed: int, region: str) -> None:
    """Fix the IDs of the next call. A region's first use draws IDs for its default VPC, so that goes first."""
    mock_random.seed(region)
    _ = ec2_backends[DEFAULT_ACCOUNT_ID][region]
    mock_random.seed(seed)


class Lab:
    """WSGI middleware around moto. Writes are serialised and seeded, so a replay yields the same IDs."""

    def __init__(self) -> None:
        self.moto = DomainDispatcherApplication(create_backend_app)
        self.lock = threading.Lock()
        self.counting = threading.Lock()
        self.calls: collections.Counter[str] = collections.Counter()
        self.throttled = 0
        self.faults = Faults()
        self.keys: dict[str, set[str]] = collections.defaultdict(set)

    def __call__(self, environ: dict[str, Any], start_response: Callable[..., Any]) -> Iterable[bytes]:
        request = Request(environ)
        if request.path.startswith("/_lab/"):
            with self.counting:
                response = self.control(request)
        else:
            response = self.serve(request)
        return response(environ, start_response)

    def control(self, request: Request) -> Response:
        if request.path == "/_lab/faults":
            self.faults = Faults(**json.loads(request.get_data() or b"{}"))
        elif request.path == "/_lab/volumes":
            wanted = json.loads(request.get_data())
            with self.lock:
                for _ in range(wanted["count"]):
                    ec2_backends[DEFAULT_ACCOUNT_ID][wanted["region"]].create_volume(size=1, zone_name=wanted["region"] + "a")
        elif request.method == "DELETE":
            self.calls.clear()
            self.keys.clear()
            self.throttled = 0
        writes = {name: n for name, n in self.calls.items() if not name.split(":")[1].startswith(READ_PREFIXES)}
        keys = {key: sorted(services) for key, services in self.keys.items()}
        body = {"total": sum(self.calls.values()), "throttled": self.throttled, "writes": writes, "calls": self.calls, "keys": keys}
        return Response(json.dumps(body), mimetype="application/json")

    def serve(self, request: Request) -> Response:
        call, faults = identify(request), self.faults
        with self.counting:
            self.calls[call.name] += 1
            if key := re.search(r"Credential=([^/]*)/", request.headers.get("Authorization", "")):
                self.keys[key[1]].add(call.service)
        time.sleep(faults.latency_ms / 1000)
        if refusal := faults.throttles(call):
            with self.counting:
                self.throttled += 1
            return refusal
        if refusal := faults.denies(call, call.name) or past_limit(call):
            return refusal

        is_cut = faults.short_pages and short_pages.has_pages(call)
        body = short_pages.without_token(request.get_data()) if is_cut else request.get_data()
        environ = request.environ | {"wsgi.input": io.BytesIO(body), "CONTENT_LENGTH": str(len(body))}
        with self.lock:
            reseed(int.from_bytes(os.urandom(6), "big"), call.region)
            response = Response.from_app(self.moto, environ, buffered=True)
        if is_cut and response.status_code == 200:
            response.set_data(short_pages.cut(call, response.get_data()))

        # Only the body of an object takes the key; its metadata does not.
        is_decrypted = request.method == "GET" and response.headers.get("x-amz-server-side-encryption") == "aws:kms"
        return is_decrypted and faults.denies(call, "kms:Decrypt") or response

    def replay(self, path: str, host: str) -> None:
        client = Client(self.moto)
        with gzip.open(path, "rt") as lines:
            for call in map(json.loads, lines):
                signature = f"AWS4-HMAC-SHA256 Credential=test/20260101/{call['region']}/{call['service']}/aws4_request, Signature=0"
                body = base64.b64decode(call["body"])
                reseed(call["seed"], call["region"])
                response = client.open(call["path"], method=call["method"], base_url=f"http://{host}", buffered=True,
                                       headers=call["headers"] | {"Authorization": signature}, data=body)
                if response.status_code >= 300:
                    raise SystemExit(f"{path}: {call['service']}:{call['action']} failed: {response.text[:300]}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--port", type=int, default=0, help="default: any free port")
    parser.add_argument("--replay", action="append", default=[], metavar="FILE", help="recorded calls; repeatable")
    parser.add_argument("--exit-with-stdin", action="store_true", help="stop when stdin closes, so that a killed test leaves no server")
    args = parser.parse_args()

    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    moto_fixes.install()
    moto_machines.install()
    lab = Lab()
    server = make_server("127.0.0.1", args.port, lab, threaded=True)
    host = f"127.0.0.1:{server.server_port}"
    for path in args.replay:
        lab.replay(path, host)
    print(f"ready http://{host}", flush=True)
    if args.exit_with_stdin:
        threading.Thread(target=lambda: (sys.stdin.read(), os._exit(0)), daemon=True).start()
    server.serve_forever()


if __name__ == "__main__":
    main()
