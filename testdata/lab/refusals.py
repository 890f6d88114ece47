"""What AWS refuses and moto does not: denied calls, throttling, and requests past a limit. Each in its service's words."""

import json
import random
import re
import threading
import time
from dataclasses import dataclass, field
from xml.sax.saxutils import escape

from werkzeug.wrappers import Response

CALLER = "arn:aws:sts::123456789012:assumed-role/terraform/lab"


@dataclass(frozen=True)
class Call:
    """A request, named as IAM names it."""

    region: str
    service: str
    action: str
    params: dict[str, str]
    speaks_json: bool
    resource: str = "*"  # the ARN of an S3 bucket or object; other services' are not told apart

    @property
    def name(self) -> str:
        return f"{self.service}:{self.action}"


def error(call: Call, status: int, code: str, message: str) -> Response:
    """Build an error in the wire format of the service that was called."""
    if call.speaks_json:
        return Response(json.dumps({"__type": code, "message": message}), status, mimetype="application/x-amz-json-1.1")
    body = f"<Error><Code>{code}</Code><Message>{escape(message)}</Message></Error>"
    envelope = {"s3": "{}", "ec2": "<Response><Errors>{}</Errors></Response>"}
    return Response(envelope.get(call.service, "<ErrorResponse>{}</ErrorResponse>").format(body), status, mimetype="text/xml")


def denial(call: Call, action: str, why: str) -> Response:
    """Deny a call for want of an action, which need not be the call's own."""
    message = f"User: {CALLER} is not authorized to perform: {action} {why}"
    if call.name == "sqs:GetQueueUrl":
        response = error(call, 400, "com.amazonaws.sqs#QueueDoesNotExist", "The specified queue does not exist or you do not have access to it.")
        response.headers["x-amzn-query-error"] = "AWS.SimpleQueueService.NonExistentQueue;Sender"
        return response
    if call.service == "ec2":
        encoded = f"Encoded authorization failure message: {random.randbytes(200).hex()}"
        return error(call, 403, "UnauthorizedOperation", f"You are not authorized to perform this operation. {message}. {encoded}")
    if call.service in ("events", "kms"):
        return error(call, 400, "AccessDeniedException", message)
    return error(call, 403, "AccessDenied", message)


def throttled(call: Call) -> Response:
    status, code = {
        "ec2": (503, "RequestLimitExceeded"), "s3": (503, "SlowDown"), "sqs": (403, "RequestThrottled"), "events": (400, "ThrottlingException"),
        "kms": (400, "ThrottlingException"),
    }.get(call.service, (400, "Throttling"))
    return error(call, status, code, "Rate exceeded")


def past_limit(call: Call) -> Response | None:
    """Refuse a filter, a batch or a page that is larger than AWS takes."""

    def count(pattern: str) -> int:
        return sum(bool(re.fullmatch(pattern, name)) for name in call.params)

    largest_page = {"DescribeRouteTables": 100, "DescribeLaunchTemplates": 200, "DescribeEgressOnlyInternetGateways": 255}.get(call.action, 1000)
    if call.service == "ec2" and count(r"Filter\.\d+\.Value\.\d+") > 200:
        return error(call, 400, "FilterLimitExceeded", "The maximum number of filter values specified on a single call is 200")
    if call.service == "ec2" and int(call.params.get("MaxResults", 0)) > largest_page:
        return error(call, 400, "InvalidParameterValue", f"MaxResults must be at most {largest_page}")
    if call.name == "elasticloadbalancing:DescribeTags" and count(r".*\.member\.\d+") > 20:
        return error(call, 400, "ValidationError", "At most 20 resources can be described in one call")
    if call.service == "autoscaling" and count(r"\w+Names\.member\.\d+") > int(call.params.get("MaxRecords", 50)):
        return error(call, 400, "ValidationError", "More names were given than MaxRecords")
    return None


def grants(entry: str, action: str, resource: str) -> bool:
    """Match an entry of a policy, "ACTION" or "ACTION RESOURCE". As in IAM, a * in the resource matches slashes too."""
    granted, _, pattern = entry.partition(" ")
    expression = re.escape(pattern or "*").replace(r"\*", ".*").replace(r"\?", ".")
    return granted == action and re.fullmatch(expression, resource, re.DOTALL) is not None


@dataclass
class Faults:
    """The body of POST /_lab/faults."""

    latency_ms: int = 0
    deny: list[str] = field(default_factory=list)  # as a service control policy would
    allow_only: list[str] = field(default_factory=list)  # the caller's own policy, as grants() reads it; empty allows all
    burst: int = 0  # the size of each action's token bucket; 0 for no throttling
    per_second: float = 0  # how fast a bucket fills
    short_pages: bool = False

    def __post_init__(self) -> None:
        self.buckets: dict[str, tuple[float, float]] = {}  # the tokens, and when they were counted
        self.lock = threading.Lock()

    def denies(self, call: Call, action: str) -> Response | None:
        if action in self.deny:
            return denial(call, action, "with an explicit deny in a service control policy")
        if self.allow_only and not any(grants(entry, action, call.resource) for entry in self.allow_only):
            place = f'on resource: "{call.resource}" ' if action.startswith("s3:") else ""
            return denial(call, action, f"{place}because no identity-based policy allows the {action} action")
        return None

    def throttles(self, call: Call) -> Response | None:
        if not self.burst:
            return None
        # All of Route 53 shares five calls a second.
        key, size, rate = ("route53", 5, 5) if call.service == "route53" else (call.name, self.burst, self.per_second)
        with self.lock:
            now = time.monotonic()
            tokens, then = self.buckets.get(key, (size, now))
            tokens = min(size, tokens + (now - then) * rate)
            self.buckets[key] = (tokens - 1 if tokens >= 1 else tokens, now)
        return None if tokens >= 1 else throttled(call)
