apiVersion: apps/v1
kind: Deployment
metadata:
  name: moodwire-alert
spec:
  replicas: 1 # more are safe: each turn is committed by one of them
  selector:
    matchLabels: { app.kubernetes.io/component: alert }
  template:
    metadata:
      labels: { app.kubernetes.io/component: alert }
    spec:
      containers:
        - name: moodwire
          args: [alert]
          ports:
            - { name: http, containerPort: 9464 }
          resources:
            requests: { cpu: 100m, memory: 512Mi }
            limits: { memory: 1Gi }
