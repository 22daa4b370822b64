# Alerts for a job named duan, which scrapes /-/metrics with an admin's key:
#   metrics_path: /-/metrics
#   authorization: {credentials_file: /etc/prometheus/duan.key}
# docs/troubleshooting.md has the cure for each.
groups:
  - name: duan
    rules:
      - alert: DuanDown
        expr: up{job="duan"} == 0
        for: 2m
        annotations:
          summary: "{{ $labels.instance }} is down"
      - alert: DuanCutOff
        expr: duan_changes_behind_seconds > 30
        for: 1m
        annotations:
          summary: "{{ $labels.instance }} cannot reach the store"
      - alert: DuanVisitsFailing
        expr: rate(duan_visits_total{status="503"}[5m]) > 0
        for: 5m
        annotations:
          summary: "Visitors to {{ $labels.instance }} get 503, because the store is away"
      - alert: DuanAPIFailing
        expr: rate(duan_api_seconds_count{code="503"}[5m]) > 0
        for: 5m
        annotations:
          summary: "API calls on {{ $labels.instance }} get 503; check the store and its disk"
      - alert: DuanInternalErrors
        expr: increase(duan_api_seconds_count{code="500"}[10m]) > 0
        annotations:
          summary: "API calls on {{ $labels.instance }} get 500, which will not pass by itself; read its log"
      - alert: DuanClicksPilingUp
        expr: duan_click_journal_bytes > 400e6
        for: 10m
        annotations:
          summary: "Clicks on {{ $labels.instance }} are not reaching the store"
      - alert: DuanClicksLost
        expr: increase(duan_clicks_lost_total[10m]) > 0
        annotations:
          summary: "{{ $labels.instance }} has lost clicks, because its journal or disk is full"
      - alert: DuanBackupOverdue
        expr: time() - duan_last_backup_timestamp_seconds > 26 * 3600 # for --backup-every 24h
        for: 1h
        annotations:
          summary: "{{ $labels.instance }} has made no good backup for over a day"
      - alert: DuanWebhookEventsDropped
        expr: increase(duan_webhook_events_dropped_total[1h]) > 0
        annotations:
          summary: "{{ $labels.instance }} has given up events for a webhook; see duan webhook list"
      - alert: DuanRedisFailing
        expr: rate(duan_redis_failures_total[5m]) > 0
        for: 10m
        annotations:
          summary: "{{ $labels.instance }} is going on without Redis"
      - alert: DuanFiltersOutgrown
        expr: duan_filter_outgrown == 1
        annotations:
          summary: "The Bloom filters on {{ $labels.instance }} are bypassed; raise --filter-size"
      - alert: DuanWebhookBacklog
        expr: duan_webhook_events_waiting > 10000
        for: 30m
        annotations:
          summary: "Events pile up for a webhook; see duan webhook list"
      - alert: DuanCertificateExpiring
        expr: (duan_certificate_expiry_timestamp_seconds > 0) - time() < 7 * 86400 # for certificates of 45 days or more
        for: 1h
        annotations:
          summary: "A certificate on {{ $labels.instance }} expires within a week"
