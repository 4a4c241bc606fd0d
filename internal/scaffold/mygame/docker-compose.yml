# The server and bots, with real delay and loss between them. The host's kernel must have netem.
#
#   docker compose up --build      # then play at http://localhost:8080
#   NETEM='delay 80ms 30ms loss 5%' BOTS=8 docker compose up

x-impaired: &impaired
  build: .
  # netem acts on what an interface sends, so each side does one direction. That needs root, which is
  # given up before the game starts.
  user: root
  cap_drop: [ALL]
  cap_add: [NET_ADMIN, SETUID, SETGID]
  security_opt: ["no-new-privileges:true"]
  entrypoint:
    - sh
    - -ec
    - |
      tc qdisc replace dev eth0 root netem limit 20000 $$NETEM
      exec setpriv --reuid 10001 --regid 10001 --clear-groups /usr/local/bin/mygame "$$@"
    - sh
  environment:
    # Each way. The rate keeps jitter from reordering packets.
    NETEM: "${NETEM:-delay 95ms 15ms rate 30gbit}"

services:
  server:
    <<: *impaired
    command: [serve, "--web=:8080", "--web-advertise=:${GAME_PORT:-4433}"]
    ports: ["${GAME_PORT:-4433}:4433/udp", "${WEB_PORT:-8080}:8080"]
    volumes: ["state:/var/lib/mygame"]

  bots:
    <<: *impaired
    # --insecure is for this private network only. Real clients pin the server's --fingerprint.
    command: [bots, "--server=server:4433", --insecure, "--count=${BOTS:-4}", "--log=/dev/null"]
    depends_on: [server]

volumes:
  state: # the server's certificate and its private key
