# Takes one ready server for a match. Use kubectl create, not apply: it is a request, and is not stored.
apiVersion: allocation.agones.dev/v1
kind: GameServerAllocation
spec:
  selectors:
    - matchLabels:
        agones.dev/fleet: hindsight
