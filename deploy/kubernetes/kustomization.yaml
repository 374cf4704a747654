# Kafka and Redis are yours to provide, and so is the Secret `moodwire`: see docs/deploy.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: moodwire
resources: [base]
components:
  - autoscaling # needs KEDA
  - monitoring # needs the Prometheus Operator
images:
  - { name: moodwire, newName: moodwire, newTag: 0.2.0 } # where you pushed it
