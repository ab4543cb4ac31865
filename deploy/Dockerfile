# Build from the repository's root: docker build -f deploy/Dockerfile -t sinew .
FROM debian:12-slim AS build
WORKDIR /source
COPY . .
RUN ./dev package

FROM debian:12-slim
COPY --from=build /source/build/sinew_*.deb /tmp/
RUN useradd --system --uid 10001 --user-group --home-dir /var/lib/sinew sinew \
 && apt-get update \
 && apt-get install -y --no-install-recommends ca-certificates /tmp/sinew_*.deb \
 && rm -rf /tmp/sinew_*.deb /var/lib/apt/lists/* \
 && install -d -o sinew -g sinew -m 700 /var/lib/sinew
USER 10001
WORKDIR /var/lib/sinew
EXPOSE 7878 7879
CMD ["sinewd", "--help"]
