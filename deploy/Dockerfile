# The full image has the C compiler.
FROM python:3.11-bookworm AS build

COPY pyproject.toml constraints.txt README.md LICENSE /src/
COPY compiling /src/compiling
COPY detector /src/detector
COPY firmware /src/firmware
COPY gateway /src/gateway
COPY simulators /src/simulators
RUN python -m venv /opt/tunnelguard \
    && TUNNELGUARD_COMPILE=yes /opt/tunnelguard/bin/pip install --no-cache-dir --constraint /src/constraints.txt /src

FROM python:3.11-slim-bookworm

COPY --from=build /opt/tunnelguard /opt/tunnelguard
RUN install -d -m 700 -o 10001 -g 10001 /var/lib/tunnelguard
RUN useradd --uid 10001 --user-group --groups dialout --home-dir /var/lib/tunnelguard tunnelguard

ENV PATH=/opt/tunnelguard/bin:$PATH
USER tunnelguard
WORKDIR /var/lib/tunnelguard
EXPOSE 8443
HEALTHCHECK --start-period=2m CMD SSL_CERT_FILE=tunnelguard-data/tls/ca.pem \
    python -c "from urllib.request import urlopen; urlopen('https://127.0.0.1:8443/healthz', timeout=10)"
ENTRYPOINT ["tunnelguard"]
CMD ["run", "--http", "0.0.0.0:8443"]
