# The lab: a server, and clients behind netem. docs/links.md is its manual.
#
#   docker compose up        # and play at http://localhost:4480
#   LINK=awful BOTS=8 docker compose up
#   docker compose logs server | docker compose exec -T server hindsight report -

x-common: &common
  image: hindsight:local
  pull_policy: never
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  logging:
    driver: json-file
    options: {max-size: 100m, max-file: "5"}

# netem is one link per interface, so each link is a container.
x-client: &client
  <<: *common
  entrypoint: [lab-client.sh]
  # Root sets up netem, then gives up its rights before the client starts.
  user: root
  cap_add: [NET_ADMIN, SETUID, SETGID]
  volumes: ["pin:/var/lib/hindsight-pin:ro"]
  # lab-client.sh waits until the server answers, which is sooner than its first health check.
  depends_on: [server]

services:
  server:
    <<: *common
    build: .
    entrypoint: [lab-server.sh]
    environment:
      HINDSIGHT_HTTP: ":8080"
      HINDSIGHT_ADVERTISE: "${ADVERTISE:-localhost}:${GAME_PORT:-4433}"
      # The same port inside, so that the link it prints is right outside too.
      HINDSIGHT_WEB: ":${PAGE_PORT:-4480}"
      HINDSIGHT_WEB_ADVERTISE: "localhost:${PLAYER_PORT:-4434}" # the service player
      # These pass through when they are set.
      HINDSIGHT_NPCS:
      HINDSIGHT_TICK_RATE:
      HINDSIGHT_SNAPSHOT_EVERY:
      HINDSIGHT_MAX_REWIND:
    ports: ["${GAME_PORT:-4433}:4433/udp", "127.0.0.1:${PAGE_PORT:-4480}:${PAGE_PORT:-4480}"]
    volumes:
      - state:/var/lib/hindsight
      - pin:/var/lib/hindsight-pin
    healthcheck:
      # The image has no curl.
      test:
        - CMD
        - bash
        - -c
        - exec 3<>/dev/tcp/127.0.0.1/8080 && printf 'GET /healthz HTTP/1.0\r\n\r\n' >&3 && read -r _ status _ <&3 && ((status == 200))
      # Each check starts a process in the container, which costs a slow host late ticks.
      interval: 30s
      timeout: 10s
      start_period: 60s

  bots:
    <<: *client
    environment:
      LINK: "${LINK:-reference}"
      HINDSIGHT_FPS: &fps "${FPS:-30}"
      HINDSIGHT_BOT: "${BOT:-perfect}"
      HINDSIGHT_COUNT: "${BOTS:-1}"

  mobile:
    <<: *client
    environment:
      LINK: mobile
      HINDSIGHT_FPS: *fps
      HINDSIGHT_BOT: human
      HINDSIGHT_NAME: human-mobile

  awful:
    <<: *client
    environment:
      LINK: awful
      HINDSIGHT_FPS: *fps
      HINDSIGHT_BOT: perfect
      HINDSIGHT_NAME: perfect-awful

  # The link of a person's browser: its WebTransport packets pass through here on their way to the server.
  player:
    <<: *client
    environment:
      LINK: "${LINK:-reference}"
      LAB_GATEWAY: ":4434"
    ports: ["127.0.0.1:${PLAYER_PORT:-4434}:4434/udp"]

volumes:
  state: # the private key: only the server mounts it
  pin: # the certificate's fingerprint, for the clients
