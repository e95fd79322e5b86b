# From the repository's root: docker build -f deploy/Dockerfile -t groundwork .
# This image has never been built: no container engine was at hand.
FROM python:3.13-slim AS build
WORKDIR /source
COPY pyproject.toml README.md ./
COPY bot bot
COPY mandates mandates
COPY fixtures fixtures
RUN python -m venv /opt/groundwork && /opt/groundwork/bin/pip install --no-cache-dir ".[postgres]"

FROM python:3.13-slim
RUN useradd --uid 10001 --user-group --no-create-home --home-dir /data --shell /usr/sbin/nologin groundwork \
    && install -d -o groundwork -g groundwork -m 0700 /data
COPY --from=build /opt/groundwork /opt/groundwork
# Inside a container the proxy is another host. Publish the port only to that proxy.
ENV PATH=/opt/groundwork/bin:$PATH GROUNDWORK_HOME=/data GROUNDWORK_WEB__HOST=0.0.0.0
USER 10001:10001
VOLUME /data
EXPOSE 8080
HEALTHCHECK --interval=60s --start-period=120s \
    CMD ["python", "-c", "from urllib.request import urlopen; urlopen('http://127.0.0.1:8080/healthz', timeout=10)"]
ENTRYPOINT ["groundwork"]
CMD ["run"]
