"""Submits a join to a cluster and follows it. docs/api.md says how to generate the stubs."""

# mypy: disable-error-code="import-not-found,import-untyped"

import sys
import uuid
from pathlib import Path

import grpc
from tenon.v1 import coordinator_service_pb2 as service
from tenon.v1 import coordinator_service_pb2_grpc as stubs
from tenon.v1 import job_pb2, status_pb2


def connect(address: str) -> grpc.Channel:
    config = Path.home() / ".config/tenon"
    credentials = grpc.composite_channel_credentials(
        grpc.ssl_channel_credentials((config / "cert.pem").read_bytes()),
        grpc.access_token_call_credentials((config / "token").read_text().strip()),
    )
    # The certificate names the cluster, not a host.
    return grpc.secure_channel(address, credentials, [("grpc.ssl_target_name_override", "tenon")])


def run(address: str, left: str, right: str, key: str, output: str) -> None:
    job = job_pb2.JobSpec(working_directory=bytes(Path.cwd()))
    job.query.join.left.read.path = left.encode()
    job.query.join.right.read.path = right.encode()
    job.query.join.keys.add(left=key, right=key)
    job.output.path = output.encode()

    with connect(address) as channel:
        coordinator = stubs.CoordinatorStub(channel)
        request = service.SubmitJobRequest(job=job, request_id=uuid.uuid4().hex)
        job_id = service.JobId(id=coordinator.SubmitJob(request).id)
        for status in coordinator.WatchJob(job_id):
            print(f"{status.progress:.0%}", file=sys.stderr)
    if status.state != status_pb2.JobStatus.STATE_SUCCEEDED:
        sys.exit(status.error)
    print(status.report.output_rows, "rows")


if __name__ == "__main__":
    if len(sys.argv) != 6:
        sys.exit("Usage: submit.py HOST:PORT LEFT RIGHT KEY OUTPUT")
    try:
        run(*sys.argv[1:])
    except grpc.RpcError as error:
        sys.exit(error.details())
