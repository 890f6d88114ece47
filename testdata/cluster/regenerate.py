#!/usr/bin/env python3
"""Rewrites kubernetes.tf in the working directory as kOps would after two edits: another network, and larger nodes."""

import re
from pathlib import Path

file = Path("kubernetes.tf")
text = file.read_text().replace('"nodes-https"', '"nodes-https-203-0-113-0--24"').replace("198.51.100.0/24", "203.0.113.0/24")
file.write_text(re.sub(r'(?s)("aws_launch_template" "nodes-demo-example-com".*?)t3.medium', r"\1m5.large", text, count=1))
