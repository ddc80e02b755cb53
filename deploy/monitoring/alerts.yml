# For a scrape job named calbus, as in docs/monitoring.md.
groups:
  - name: calbus
    rules:
      - alert: CalbusUnreachable
        expr: absent(up{job="calbus"} == 1)
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: No gateway responds to the scrape.

      - alert: CalbusDatabaseDown
        expr: max(calbus_database_up) == 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: No gateway can reach Postgres.

      - alert: CalbusServiceMissing
        expr: >
          (
            absent(calbus_process_memory_bytes{service="fetcher"})
            or absent(calbus_process_memory_bytes{service="parser"})
            or absent(calbus_process_memory_bytes{service="relay"})
            or absent(calbus_process_memory_bytes{service="scheduler"})
            or absent(calbus_process_memory_bytes{service="notifier"})
          ) and on () (up{job="calbus"} == 1)
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: No {{ $labels.service }} responds on the bus.

      - alert: CalbusJobsWaiting
        expr: max(calbus_queue_oldest_age_seconds{lane="manual"}) > 300
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: A manual refresh has been unfinished for over 5 minutes.

      - alert: CalbusScheduleBehind
        expr: max(calbus_queue_oldest_age_seconds{lane="scheduled"}) > 1800
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: A scheduled refresh has been unfinished for over 30 minutes.

      # A counter's series is created by its first increment, which increase() misses. The `unless` clauses match new series.
      - alert: CalbusRefusingRequests
        expr: >
          sum by (code) (
            increase(calbus_refusals_total{code=~"queue_full|unavailable|internal_error"}[10m]) > 0
            or (calbus_refusals_total{code=~"queue_full|unavailable|internal_error"}
              unless last_over_time(calbus_refusals_total[1h] offset 10m))
          )
        labels: { severity: warning }
        annotations:
          summary: Requests are rejected with {{ $labels.code }}.

      - alert: CalbusDeadLetters
        expr: >
          sum by (code) (
            increase(calbus_dead_letters_total[30m]) > 0
            or (calbus_dead_letters_total unless last_over_time(calbus_dead_letters_total[1h] offset 30m))
          )
        labels: { severity: warning }
        annotations:
          summary: A job was dead-lettered with code {{ $labels.code }}. The workers' logs contain the cause.

      - alert: CalbusMostSyncsFail
        expr: >
          sum(rate(calbus_jobs_ended_total{state="failed"}[30m])) / sum(rate(calbus_jobs_ended_total[30m])) > 0.5
          and sum(increase(calbus_jobs_ended_total[30m])) > 20
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: Over 50% of syncs fail. Check the fetchers' DNS resolution and outbound connectivity.
