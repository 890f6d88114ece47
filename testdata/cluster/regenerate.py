#!/usr/bin/env python3
"""Stands in for kOps after an edit of the spec: rewrites kubernetes.tf and data/ in the working directory.

Each argument makes one edit. With none, it makes the demo's three: another network, larger nodes and a patch upgrade.
"""

import argparse
import base64
import hashlib
import re
import sys
from collections.abc import Callable
from pathlib import Path

DEMO = ["--api-access", "203.0.113.0/24", "--instance-type", "m5.large", "--kubernetes", "1.34.8"]
GROUPS = ("control-plane", "nodes")


def edit(name: str, pattern: str, replacement: str | Callable[[re.Match[str]], str]) -> None:
    file = Path(name)
    text, count = re.subn(pattern, replacement, file.read_text())
    if not count:
        raise SystemExit(f"{name} has no {pattern}")
    file.write_text(text)


def digest(name: str) -> str:
    """Make up the checksum of a download or an image. Like a real one, it changes with the version."""
    return hashlib.sha256(name.encode()).hexdigest()


def set_api_access(cidr: str) -> None:
    # kOps names a rule after its network, so Terraform sees one rule go and another come.
    name = "nodes-https-" + cidr.replace(".", "-").replace("/", "--")
    edit("kubernetes.tf", r'"nodes-https[^"]*"( \{\n +cidr_blocks += ).*', rf'"{name}"\1["{cidr}"]')
    edit("data/cluster-completed.spec", r"(kubernetesApiAccess:\n +- ).*", rf"\g<1>{cidr}")


def set_instance_type(instance_type: str) -> None:
    edit("kubernetes.tf", r'(?s)("aws_launch_template" "nodes-demo-example-com".*?instance_type += ")[^"]*', rf"\g<1>{instance_type}")
    edit("kubernetes.tf", r'(override \{\s+instance_type = ")t3.medium', rf"\g<1>{instance_type}")


def set_kubernetes(version: str) -> None:
    def image(found: re.Match[str]) -> str:
        name = f"{found[1]}:v{version}"
        return f"{name}@sha256:{digest(name)}"

    def asset(found: re.Match[str]) -> str:
        url = f"{found[1]}/v{version}/{found[2]}"
        return f"{digest(url)}@{url}"

    configurations = [f"data/nodeupconfig-{group}.yaml" for group in GROUPS]
    for name in ("data/cluster-completed.spec", *configurations):
        edit(name, r"([kK]ubernetesVersion:) .*", rf"\1 {version}")
        edit(name, r"(registry\.k8s\.io/kube-[a-z-]+):.*", image)
    for name in configurations:
        edit(name, r"\w+@(https://dl\.k8s\.io/release)/[^/]+/(.*)", asset)
    rehash()


def rehash() -> None:
    """A node boots only if its script names the hash of its configuration."""
    for group in GROUPS:
        checksum = hashlib.sha256(Path(f"data/nodeupconfig-{group}.yaml").read_bytes()).digest()
        edit(f"data/user_data-{group}", r"NodeupConfigHash: .*", f"NodeupConfigHash: {base64.b64encode(checksum).decode()}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--api-access", metavar="CIDR", help="admit this network to the API, in place of the present one")
    parser.add_argument("--instance-type", metavar="TYPE", help="give the nodes this in place of t3.medium")
    parser.add_argument("--kubernetes", metavar="VERSION", help="move the spec and both groups to this version")
    parser.add_argument("--rehash", action="store_true", help="update the boot scripts after an edit of a node configuration")
    args = parser.parse_args(sys.argv[1:] or DEMO)

    if args.api_access:
        set_api_access(args.api_access)
    if args.instance_type:
        set_instance_type(args.instance_type)
    if args.kubernetes:
        set_kubernetes(args.kubernetes)
    if args.rehash:
        rehash()


if __name__ == "__main__":
    main()
