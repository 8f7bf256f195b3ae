# From the repository's root: docker build -f deploy/docker/Dockerfile -t hindsight .
FROM debian:13-slim AS build
WORKDIR /src
COPY . .
RUN ./run package

FROM debian:13-slim
RUN --mount=from=build,source=/src/build,target=/build \
    apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates /build/hindsight_*.deb \
    && rm -rf /var/lib/apt/lists/* \
    && install -d -o 9787 -g 9787 /var/lib/hindsight
USER 9787:9787
WORKDIR /var/lib/hindsight
VOLUME /var/lib/hindsight
EXPOSE 9787
ENTRYPOINT ["hindsight"]
CMD ["serve", "--config", "/etc/hindsight/config.yaml"]
