# From the repository's root: docker build --file deploy/Dockerfile --tag offstage:0.2.0 .

FROM debian:12-slim AS build
WORKDIR /src
COPY . .
RUN tools/package

# Not the slim image, which would drop the third-party notices.
FROM debian:12
# Libraries come at the versions that the Debian release has.
# hadolint ignore=DL3008
RUN --mount=type=bind,from=build,source=/src/build/packages,target=/packages \
    apt-get update \
    && apt-get install --yes --no-install-recommends /packages/offstage_*.deb \
    && rm -rf /var/lib/apt/lists/* \
    && install --directory --owner 10001 --group 10001 /var/cache/offstage
USER 10001:10001
ENV XDG_CACHE_HOME=/var/cache/offstage XDG_RUNTIME_DIR=/tmp
EXPOSE 50051
# It does not start without a choice of access: TLS with a token or a client CA, or --insecure.
ENTRYPOINT ["offstage-server", "--listen=0.0.0.0:50051"]
