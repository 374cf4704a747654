apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: moodwire
spec:
  selector:
    matchLabels: { app.kubernetes.io/name: moodwire }
  jobLabel: app.kubernetes.io/name
  podMetricsEndpoints:
    - port: http
      interval: 15s
      authorization:
        credentials: { name: moodwire, key: MOODWIRE_API__TOKEN }
      relabelings:
        - { sourceLabels: [__meta_kubernetes_pod_label_app_kubernetes_io_component], targetLabel: role }
