apiVersion: apps/v1
kind: Deployment
metadata:
  name: moodwire-consume
spec:
  # No replicas here, so that applying this doesn't undo the autoscaler's choice.
  minReadySeconds: 30 # a new pod compiles its kernels before the next one is replaced
  selector:
    matchLabels: { app.kubernetes.io/component: consume }
  template:
    metadata:
      labels: { app.kubernetes.io/component: consume }
    spec:
      containers:
        - name: moodwire
          args: [consume]
          ports:
            - { name: http, containerPort: 9464 }
          resources:
            requests: { cpu: "1", memory: 768Mi }
            limits: { memory: 1536Mi }
