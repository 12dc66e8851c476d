# Built from the repository's root: docker build -f deploy/Dockerfile .
FROM python:3.11-slim-bookworm

RUN apt-get update \
    && apt-get install -y --no-install-recommends bubblewrap chromium curl fonts-noto-core git make \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --create-home --uid 1000 recado \
    && install -d -o recado -g recado -m 700 /data /cache

WORKDIR /opt/recado
COPY . .
ARG EXTRAS="voice ocr"
RUN UV_NO_CACHE=1 PIP_NO_CACHE_DIR=1 make install EXTRAS="$EXTRAS" BYTECODE=all \
    && touch .image \
    && chmod -R a+rX .

ENV PATH=/opt/recado/.venv/bin:$PATH RECADO_HOME=/data RECADO_CACHE_DIR=/cache
USER recado
WORKDIR /data
VOLUME ["/data", "/cache"]
CMD ["recado", "run"]
