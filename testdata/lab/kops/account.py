"""Gives the emulator's account what kOps expects to find: the state store s3://kops-state, and the zone example.com."""

import os

import boto3


def client(service: str):
    return boto3.client(service, region_name="us-east-1", endpoint_url=os.environ["AWS_ENDPOINT_URL"])


client("s3").create_bucket(Bucket="kops-state")
client("route53").create_hosted_zone(Name="example.com", CallerReference="lab")
