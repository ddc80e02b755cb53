apiVersion: v1
kind: Namespace
metadata:
  name: calbus
  labels:
    pod-security.kubernetes.io/enforce: restricted
