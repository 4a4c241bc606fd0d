# Warm servers for Agones to hand out. See docs/operations.md.
apiVersion: agones.dev/v1
kind: Fleet
metadata:
  name: hindsight
spec:
  replicas: 2
  template:
    spec:
      ports:
        - name: game
          portPolicy: Dynamic
          containerPort: 4433
          protocol: UDP
      health:
        initialDelaySeconds: 10
        periodSeconds: 5
        failureThreshold: 3
      template:
        metadata:
          annotations:
            prometheus.io/scrape: "true"
            prometheus.io/port: "9100"
        spec:
          # Longer than the drain, so that the log is flushed before the kill.
          terminationGracePeriodSeconds: 75
          securityContext:
            fsGroup: 10001
          containers:
            - name: server
              # Build it from the Dockerfile, and push it where the cluster can pull from.
              image: registry.example.com/hindsight:latest
              command: [server]
              # The sidecar has port 8080.
              args: ["--http=:9100", "--drain=60s", "--token-key=/etc/hindsight/token.key"]
              env:
                # A pod has its game server's name, so a token opens only the server it was made for.
                - name: HINDSIGHT_TOKEN_AUDIENCE
                  valueFrom:
                    fieldRef:
                      fieldPath: metadata.name
              resources:
                requests: {cpu: 500m, memory: 256Mi}
                # No CPU limit: throttling makes ticks late.
                limits: {memory: 512Mi}
              securityContext:
                runAsNonRoot: true
                allowPrivilegeEscalation: false
                readOnlyRootFilesystem: true
                capabilities: {drop: [ALL]}
              volumeMounts:
                - {name: state, mountPath: /var/lib/hindsight}
                - {name: token-key, mountPath: /etc/hindsight, readOnly: true}
          volumes:
            - name: state
              emptyDir: {}
            - name: token-key
              secret: {secretName: hindsight-token, defaultMode: 0440}
