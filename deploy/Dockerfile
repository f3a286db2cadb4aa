# One image for the scheduler, the workers and the job. From the top of the checkout:
#   docker build -f deploy/Dockerfile -t langvar .
# The base needs Python 3.11, which is what constraints.txt pins every library for.
ARG BASE=docker.io/library/python:3.11.14-slim-bookworm

FROM ${BASE} AS build
COPY . /source
RUN python3 -m venv /opt/langvar \
 && /opt/langvar/bin/pip install --no-cache-dir --only-binary :all: \
      --constraint /source/constraints.txt /source

FROM ${BASE}
COPY --from=build /opt/langvar /opt/langvar
# Everything that is written goes under /tmp, so the rest can be read-only.
ENV PATH=/opt/langvar/bin:/usr/local/bin:/usr/bin:/bin \
    HOME=/tmp \
    NUMBA_CACHE_DIR=/tmp/numba \
    PYTHONUNBUFFERED=1
USER 10001:10001
WORKDIR /tmp
CMD ["langvar", "--help"]
