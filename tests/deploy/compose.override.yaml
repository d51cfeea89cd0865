# What compose_test.py adds to deploy/compose.yaml.
services:
  worker:
    # Slows the reducers, so that the faults come in the middle of the job.
    environment:
      TENON_FAILPOINTS: reduce.partition=sleep:400
    # The name of a stopped container is not looked up outside the machine.
    dns: [127.0.0.1]
