# From the repository's root: docker build -f docker/Dockerfile -t mcgraph .
FROM python:3.12-slim AS build
COPY . /source
# Such as --build-arg EXTRAS='[pandas]'
ARG EXTRAS=""
RUN python -m venv /opt/mcgraph && /opt/mcgraph/bin/pip install --no-cache-dir "/source${EXTRAS}"

FROM python:3.12-slim
COPY --from=build /opt/mcgraph /opt/mcgraph
RUN useradd --uid 1000 mcgraph && install -d -o mcgraph /data
# A home that anyone can write to lets `--user` name any other account.
ENV PATH=/opt/mcgraph/bin:$PATH HOME=/tmp
USER 1000
WORKDIR /data
ENTRYPOINT ["mcgraph"]
CMD ["--help"]
