apiVersion: apps/v1
kind: Deployment
metadata:
  name: moodwire-retrain
spec:
  replicas: 1
  selector:
    matchLabels: { app.kubernetes.io/component: retrain }
  template:
    metadata:
      labels: { app.kubernetes.io/component: retrain }
    spec:
      containers:
        - name: moodwire
          args: [retrain]
          ports:
            - { name: http, containerPort: 9464 }
          resources:
            requests: { cpu: 250m, memory: 1Gi }
            limits: { memory: 4Gi }
