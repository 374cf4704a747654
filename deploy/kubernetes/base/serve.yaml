apiVersion: apps/v1
kind: Deployment
metadata:
  name: moodwire-serve
spec:
  replicas: 2
  selector:
    matchLabels: { app.kubernetes.io/component: serve }
  template:
    metadata:
      labels: { app.kubernetes.io/component: serve }
    spec:
      containers:
        - name: moodwire
          args: [serve]
          ports:
            - { name: http, containerPort: 8000 }
          resources:
            requests: { cpu: 250m, memory: 512Mi }
            limits: { memory: 1Gi }
          readinessProbe:
            httpGet: { path: /readyz, port: http }
            periodSeconds: 5
            timeoutSeconds: 5
          lifecycle:
            # Goes on answering until the Service has stopped sending requests.
            preStop:
              exec: { command: [sleep, "5"] }
---
apiVersion: v1
kind: Service
metadata:
  name: moodwire
spec:
  selector: { app.kubernetes.io/component: serve }
  ports:
    - { name: http, port: 8000, targetPort: http }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: moodwire-serve
spec:
  maxUnavailable: 1
  selector:
    matchLabels: { app.kubernetes.io/component: serve }
