apiVersion: 1
providers:
  - name: moodwire
    options: { path: /etc/grafana/dashboards }
