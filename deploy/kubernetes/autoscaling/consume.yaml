# Scales on the offsets that consumers commit to Kafka for this purpose. KEDA stops at one pod a partition.
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: moodwire-consume
spec:
  scaleTargetRef: { name: moodwire-consume }
  minReplicaCount: 1
  maxReplicaCount: 24
  advanced:
    horizontalPodAutoscalerConfig:
      behavior:
        # Each change is a rebalance, and a consumer that keeps up has little lag to show for its load.
        scaleDown:
          stabilizationWindowSeconds: 900
          policies:
            - { type: Pods, value: 1, periodSeconds: 300 }
  triggers:
    - type: kafka
      metadata:
        bootstrapServersFromEnv: MOODWIRE_KAFKA__BOOTSTRAP_SERVERS
        consumerGroupFromEnv: MOODWIRE_KAFKA__GROUP_ID
        offsetResetPolicy: earliest
        lagThreshold: "300000" # for each pod: a few seconds of its work
