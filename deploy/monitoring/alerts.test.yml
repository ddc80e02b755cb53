# promtool test rules deploy/monitoring/alerts.test.yml
rule_files: [alerts.yml]
tests:
  - name: CalbusServiceMissing fires only for the missing service
    interval: 1m
    input_series:
      - { series: 'up{job="calbus"}', values: 1x20 }
      - { series: 'calbus_process_memory_bytes{service="fetcher"}', values: 1x20 }
      - { series: 'calbus_process_memory_bytes{service="parser"}', values: 1x5 stale }
      - { series: 'calbus_process_memory_bytes{service="relay"}', values: 1x20 }
      - { series: 'calbus_process_memory_bytes{service="scheduler"}', values: 1x20 }
      - { series: 'calbus_process_memory_bytes{service="notifier"}', values: 1x20 }
    alert_rule_test:
      - { alertname: CalbusServiceMissing, eval_time: 5m, exp_alerts: [] }
      - { alertname: CalbusUnreachable, eval_time: 10m, exp_alerts: [] }
      - alertname: CalbusServiceMissing
        eval_time: 10m
        exp_alerts:
          - exp_labels: { service: parser, severity: critical }
            exp_annotations: { summary: No parser responds on the bus. }

  - name: CalbusDeadLetters fires on the first dead letter, then resolves
    interval: 1m
    input_series:
      - { series: 'calbus_dead_letters_total{code="worker_lost"}', values: _x5 1x60 }
    alert_rule_test:
      - alertname: CalbusDeadLetters
        eval_time: 10m
        exp_alerts:
          - exp_labels: { code: worker_lost, severity: warning }
            exp_annotations:
              { summary: A job was dead-lettered with code worker_lost. The workers' logs contain the cause. }
      - { alertname: CalbusDeadLetters, eval_time: 50m, exp_alerts: [] }

  - name: CalbusDatabaseDown fires only when no gateway reaches Postgres
    interval: 1m
    input_series:
      - { series: 'calbus_database_up{instance="a"}', values: 0x20 }
      - { series: 'calbus_database_up{instance="b"}', values: 1x5 0x15 }
    alert_rule_test:
      - { alertname: CalbusDatabaseDown, eval_time: 5m, exp_alerts: [] }
      - alertname: CalbusDatabaseDown
        eval_time: 10m
        exp_alerts:
          - exp_labels: { severity: critical }
            exp_annotations: { summary: No gateway can reach Postgres. }
