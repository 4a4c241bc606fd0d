# Warm servers for Agones to hand out, one to a match. README.md has the steps.
apiVersion: agones.dev/v1
kind: Fleet
metadata:
  name: "mygame"
spec:
  replicas: 2
  template:
    spec:
      ports:
        - {name: game, portPolicy: Dynamic, containerPort: 4433, protocol: UDP}
      template:
        spec:
          # Longer than the drain, so that the log is flushed before the kill.
          terminationGracePeriodSeconds: 75
          securityContext: {fsGroup: 10001}
          containers:
            - name: server
              # Build it from the Dockerfile, and push it where the cluster can pull from.
              image: registry.example.com/mygame:latest
              args: [serve, "--http=:9100", "--drain=60s", "--token-key=/etc/mygame/token.key"]
              env:
                # A pod has its game server's name, so a token opens only the server it was made for.
                - name: HINDSIGHT_TOKEN_AUDIENCE
                  valueFrom: {fieldRef: {fieldPath: metadata.name}}
              resources:
                requests: {cpu: 500m, memory: 256Mi}
                limits: {memory: 512Mi} # no CPU limit: throttling makes ticks late
              securityContext:
                runAsNonRoot: true
                allowPrivilegeEscalation: false
                capabilities: {drop: [ALL]}
              volumeMounts:
                - {name: token-key, mountPath: /etc/mygame, readOnly: true}
          volumes:
            - name: token-key
              secret: {secretName: mygame-token, defaultMode: 0440}
