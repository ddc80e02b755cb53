# Denies all ingress traffic except requests to the gateway.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: { name: no-ingress }
spec:
  podSelector: {}
  policyTypes: [Ingress]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: { name: gateway-ingress }
spec:
  podSelector: { matchLabels: { app: gateway } }
  policyTypes: [Ingress]
  ingress:
    - ports: [{ port: 8420 }]
---
# Allows fetcher egress to DNS, NATS, an OTLP collector and public addresses, but never to port 5432 (Postgres).
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: { name: fetcher-egress }
spec:
  podSelector: { matchLabels: { app: fetcher } }
  policyTypes: [Egress]
  egress:
    - to: [{ namespaceSelector: { matchLabels: { kubernetes.io/metadata.name: kube-system } } }]
      ports: [{ port: 53, protocol: UDP }, { port: 53, protocol: TCP }]
    - to: [{ namespaceSelector: {} }]
      ports: [{ port: 4222 }, { port: 4317 }, { port: 4318 }]
    - to:
        - ipBlock:
            cidr: 0.0.0.0/0
            except: [10.0.0.0/8, 100.64.0.0/10, 169.254.0.0/16, 172.16.0.0/12, 192.168.0.0/16]
        - ipBlock: { cidr: "2000::/3" }
      # A hosted Postgres may have a public address.
      ports: [{ port: 1, endPort: 5431 }, { port: 5433, endPort: 65535 }]
