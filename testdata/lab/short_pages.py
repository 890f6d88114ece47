"""Cuts moto's whole listings into pages as AWS may: an empty one first, and then two items at a time, each with a token."""

import re
from xml.etree import ElementTree

from refusals import Call

PREFIX = "short-page-"
SIZE = 2

# By service: the actions that have pages, and what the token is called in a request and in a reply.
PAGED = {
    "ec2": (r"Describe(Vpcs|Subnets|DhcpOptions|\w*Gateways|RouteTables|SecurityGroups|Volumes|LaunchTemplates"
            r"|Images|InstanceTypes|InstanceTypeOfferings)", "NextToken", "nextToken"),
    "autoscaling": (r"Describe(AutoScalingGroups|LaunchConfigurations)", "NextToken", "NextToken"),
    "elasticloadbalancing": (r"Describe(LoadBalancers|TargetGroups|Listeners)", "Marker", "NextMarker"),
    "iam": (r"List(Attached)?RolePolicies", "Marker", "Marker"),
}


def has_pages(call: Call) -> bool:
    return call.service in PAGED and bool(re.fullmatch(PAGED[call.service][0], call.action))


def without_token(body: bytes) -> bytes:
    """Keep our token from moto, which would look for the item that it names."""
    return re.sub(rf"&\w+={PREFIX}\d+".encode(), b"", body)


def cut(call: Call, whole: bytes) -> bytes:
    """Return the page of a whole listing that the call's token asks for."""
    _, asked_by, answered_by = PAGED[call.service]
    root = ElementTree.fromstring(re.sub(rb' xmlns="[^"]*"', b"", whole).strip())
    result = root if call.service == "ec2" else root.find(f"{call.action}Result")
    items = next((child for child in result if len(child)), None)
    if items is None:
        return whole

    token = call.params.get(asked_by)
    start = int(token.removeprefix(PREFIX)) if token else 0
    end = start + SIZE if token else 0
    has_more = end < len(items)
    items[:] = items[start:end]
    result[:] = [items]
    if has_more:
        ElementTree.SubElement(result, answered_by).text = f"{PREFIX}{end}"
    if call.service == "iam":
        ElementTree.SubElement(result, "IsTruncated").text = str(has_more).lower()
    return ElementTree.tostring(root)
