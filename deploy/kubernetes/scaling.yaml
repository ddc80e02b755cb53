# The triggers read the streams' message counts from GET /v1/status, because a backlog is spread over many consumers.
apiVersion: keda.sh/v1alpha1
kind: TriggerAuthentication
metadata: { name: calbus }
spec:
  secretTargetRef: [{ parameter: token, name: calbus, key: CALBUS_ADMIN_TOKEN }]
---
# minReplicaCount is 1 because the workers create the consumers, and a parser also records fetch outcomes.
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: { name: fetcher }
spec:
  scaleTargetRef: { name: fetcher }
  minReplicaCount: 1
  maxReplicaCount: 10
  triggers:
    - type: metrics-api
      authenticationRef: { name: calbus }
      metadata:
        url: http://gateway.calbus.svc.cluster.local:8420/v1/status
        authMode: bearer
        valueLocation: backlog.fetch
        targetValue: "500"
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: { name: parser }
spec:
  scaleTargetRef: { name: parser }
  minReplicaCount: 1
  maxReplicaCount: 8
  triggers:
    - type: metrics-api
      authenticationRef: { name: calbus }
      metadata:
        url: http://gateway.calbus.svc.cluster.local:8420/v1/status
        authMode: bearer
        valueLocation: backlog.parse
        targetValue: "4" # Four times CALBUS_PARSE_SLOTS.
