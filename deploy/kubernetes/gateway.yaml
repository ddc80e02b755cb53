# The backend for an ingress with TLS. Any gateway can serve any request or socket, so no session affinity is required.
apiVersion: v1
kind: Service
metadata: { name: gateway }
spec:
  selector: { app: gateway }
  ports: [{ name: http, port: 8420 }]
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: { name: gateway }
spec:
  selector: { matchLabels: { app: gateway } }
  maxUnavailable: 1
