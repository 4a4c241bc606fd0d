FROM golang:1.26-bookworm AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY clients clients
COPY cmd cmd
COPY internal internal
COPY pkg pkg
RUN CGO_ENABLED=0 go build -trimpath -o /out/ ./cmd/server ./cmd/client ./cmd/hindsight
RUN /out/hindsight build web --client ./internal/arena/wasm --page internal/arena/viewer/page --out /site

FROM debian:bookworm-slim
# A new volume takes its owner from the folder that it covers, so both folders are made here.
RUN apt-get update \
 && apt-get install -y --no-install-recommends ca-certificates iproute2 \
 && rm -rf /var/lib/apt/lists/* \
 && useradd --uid 10001 --user-group --no-create-home hindsight \
 && install -d -o hindsight -g hindsight -m 700 /var/lib/hindsight \
 && install -d -o hindsight -g hindsight -m 755 /var/lib/hindsight-pin
COPY tc-netem/netem.sh tc-netem/profiles.sh tc-netem/qdiscs.sh tc-netem/lab-*.sh /usr/local/bin/
# COPY keeps a checkout's modes, and under umask 077 those would shut the image's user out.
RUN chmod 755 /usr/local/bin/*.sh
COPY --from=build /out/ /usr/local/bin/
COPY --from=build /site /usr/local/share/hindsight/site
ENV HINDSIGHT_STATE=/var/lib/hindsight HINDSIGHT_WEB_DIR=/usr/local/share/hindsight/site
# A number, so that Kubernetes can tell that it is not root.
USER 10001
EXPOSE 4433/udp
CMD ["server"]
