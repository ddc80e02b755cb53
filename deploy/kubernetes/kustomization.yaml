apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: calbus

resources:
  - namespace.yaml
  - services.yaml
  - gateway.yaml
  - scaling.yaml
  - network.yaml

images:
  - name: calbus
    newName: registry.example.com/calbus
    newTag: 0.1.0

configMapGenerator:
  - name: calbus
    literals:
      - CALBUS_PUBLIC_URL=https://calbus.example.com
      # The addresses of the ingress controller's pods.
      - CALBUS_TRUSTED_PROXIES=
      - CALBUS_NATS_REPLICAS=3
      - CALBUS_DRAIN_MS=30000
      # The default depends on the node's core count. A second slot needs 4 more connections in each parser.
      - CALBUS_PARSE_SLOTS=1
      - OTEL_EXPORTER_OTLP_ENDPOINT=

patches:
  - path: deployment-defaults.yaml
    target: { kind: Deployment }
