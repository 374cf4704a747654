apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [consume.yaml, serve.yaml, alert.yaml, retrain.yaml]
patches:
  - path: every-role.yaml
    target: { kind: Deployment }
labels:
  - pairs: { app.kubernetes.io/name: moodwire }
    includeSelectors: true
# Their names carry a hash, so a change restarts the pods.
configMapGenerator:
  - name: moodwire-settings
    files: [moodwire.toml]
  - name: moodwire-environment
    literals:
      - MOODWIRE_CONFIG=/etc/moodwire/moodwire.toml
      - MOODWIRE_KAFKA__BOOTSTRAP_SERVERS=kafka.kafka.svc:9092
      - MOODWIRE_KAFKA__GROUP_ID=moodwire
      - MOODWIRE_API__HOST=0.0.0.0
      - MOODWIRE_METRICS__HOST=0.0.0.0
