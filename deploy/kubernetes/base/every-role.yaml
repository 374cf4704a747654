# Merged into each Deployment.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: every-role
spec:
  template:
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false # they would add variables that begin with MOODWIRE_
      # On SIGTERM a role finishes the batch in hand, and a consumer leaves its group.
      terminationGracePeriodSeconds: 45
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: moodwire
          image: moodwire
          envFrom:
            - configMapRef: { name: moodwire-environment }
            - secretRef: { name: moodwire }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: settings, mountPath: /etc/moodwire, readOnly: true }
            - { name: kernels, mountPath: /var/cache/moodwire }
            - { name: tmp, mountPath: /tmp }
          startupProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 2
            timeoutSeconds: 5
            failureThreshold: 90
          # It fails when the role's loop stops turning, and not when Kafka or Redis is away.
          livenessProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 15
            timeoutSeconds: 10
            failureThreshold: 4
      volumes:
        - name: settings
          configMap: { name: moodwire-settings }
        - { name: kernels, emptyDir: {} }
        - { name: tmp, emptyDir: {} }
