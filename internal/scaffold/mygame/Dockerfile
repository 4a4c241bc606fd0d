FROM golang:1.26-bookworm AS build
WORKDIR /src
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -o /out/mygame . && /out/mygame build web --out /out/site

FROM debian:bookworm-slim
# iproute2 has tc, with which docker-compose.yml impairs the link.
RUN apt-get update \
 && apt-get install -y --no-install-recommends ca-certificates iproute2 \
 && rm -rf /var/lib/apt/lists/* \
 && install -d -o 10001 -g 10001 -m 700 /var/lib/mygame
COPY --from=build /out/mygame /usr/local/bin/
COPY --from=build /out/site /usr/local/share/mygame
ENV HINDSIGHT_STATE=/var/lib/mygame HINDSIGHT_WEB_DIR=/usr/local/share/mygame
# A number, so that Kubernetes can tell that it is not root.
USER 10001:10001
EXPOSE 4433/udp
ENTRYPOINT ["/usr/local/bin/mygame"]
CMD ["serve"]
