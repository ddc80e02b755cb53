# A patch that kustomization.yaml applies to all six Deployments.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: any
spec:
  # The connection budget covers one extra pod of each Deployment.
  strategy:
    rollingUpdate: { maxSurge: 1, maxUnavailable: 0 }
  template:
    spec:
      automountServiceAccountToken: false
      # Otherwise a Service named calbus would set CALBUS_PORT.
      enableServiceLinks: false
      # Covers CALBUS_DRAIN_MS, the gateway's preStop delay and closing the connections.
      terminationGracePeriodSeconds: 45
      securityContext:
        runAsNonRoot: true
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: calbus
          env:
            - name: CALBUS_MEMORY_MB
              valueFrom: { resourceFieldRef: { resource: limits.memory, divisor: 1Mi } }
          envFrom:
            - configMapRef: { name: calbus }
          livenessProbe:
            httpGet: { path: /healthz, port: 8421 }
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: { path: /readyz, port: 8421 }
            periodSeconds: 5
            timeoutSeconds: 3
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
