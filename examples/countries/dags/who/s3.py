"""Objects in S3. boto3 is imported only here, so a local folder needs nothing installed."""

from __future__ import annotations

from typing import TYPE_CHECKING

from airflow.exceptions import AirflowFailException, AirflowNotFoundException
from airflow.hooks.base import BaseHook

if TYPE_CHECKING:
    from botocore.client import BaseClient


def read(bucket: str, key: str) -> bytes:
    s3 = client()
    try:
        return bytes(s3.get_object(Bucket=bucket, Key=key)["Body"].read())
    except s3.exceptions.ClientError as error:
        raise OSError(f"Could not read s3://{bucket}/{key}: {error}") from None


def write(bucket: str, key: str, data: bytes) -> None:
    client().put_object(Bucket=bucket, Key=key, Body=data, ContentType="text/csv")


def client() -> BaseClient:
    """What the connection aws_default leaves out, boto3 finds in its usual places, such as an IAM role."""
    try:
        import boto3
    except ImportError:
        raise AirflowFailException("S3 needs boto3. The README says how to install it.") from None
    try:
        connection = BaseHook.get_connection("aws_default")
    except AirflowNotFoundException:
        return boto3.client("s3")
    extra = connection.extra_dejson
    session = boto3.Session(
        aws_access_key_id=connection.login,
        aws_secret_access_key=connection.password,
        aws_session_token=extra.get("aws_session_token"),
        region_name=extra.get("region_name"),
        profile_name=extra.get("profile_name"),
    )
    return session.client("s3", endpoint_url=extra.get("endpoint_url"))
