# For `promtool test rules`. Each alert must fire for the instance "sick", and none for "well".
# The clock starts at 0.
rule_files: [prometheus-alerts.yml]
tests:
  - interval: 1m
    input_series:
      - {series: 'up{job="duan",instance="well"}', values: '1+0x120'}
      - {series: 'up{job="duan",instance="sick"}', values: '0+0x120'}
      - {series: 'duan_changes_behind_seconds{job="duan",instance="well"}', values: '1+0x120'}
      - {series: 'duan_changes_behind_seconds{job="duan",instance="sick"}', values: '0+60x120'}
      - {series: 'duan_visits_total{job="duan",instance="well",status="503"}', values: '5+0x120'}
      - {series: 'duan_visits_total{job="duan",instance="sick",status="503"}', values: '0+1x120'}
      - {series: 'duan_api_seconds_count{job="duan",instance="well",code="503"}', values: '5+0x120'}
      - {series: 'duan_api_seconds_count{job="duan",instance="sick",code="503"}', values: '0+1x120'}
      - {series: 'duan_api_seconds_count{job="duan",instance="well",code="500"}', values: '5+0x120'}
      - {series: 'duan_api_seconds_count{job="duan",instance="sick",code="500"}', values: '0+1x120'}
      - {series: 'duan_click_journal_bytes{job="duan",instance="well"}', values: '1000+0x120'}
      - {series: 'duan_click_journal_bytes{job="duan",instance="sick"}', values: '500000000+0x120'}
      - {series: 'duan_clicks_lost_total{job="duan",instance="well"}', values: '5+0x120'}
      - {series: 'duan_clicks_lost_total{job="duan",instance="sick"}', values: '0+1x120'}
      - {series: 'duan_last_backup_timestamp_seconds{job="duan",instance="well"}', values: '-80000+0x120'}
      - {series: 'duan_last_backup_timestamp_seconds{job="duan",instance="sick"}', values: '-100000+0x120'}
      - {series: 'duan_webhook_events_dropped_total{job="duan",instance="well"}', values: '5+0x120'}
      - {series: 'duan_webhook_events_dropped_total{job="duan",instance="sick"}', values: '0+1x120'}
      - {series: 'duan_redis_failures_total{job="duan",instance="well"}', values: '5+0x120'}
      - {series: 'duan_redis_failures_total{job="duan",instance="sick"}', values: '0+1x120'}
      - {series: 'duan_filter_outgrown{job="duan",instance="well"}', values: '0+0x120'}
      - {series: 'duan_filter_outgrown{job="duan",instance="sick"}', values: '1+0x120'}
      - {series: 'duan_webhook_events_waiting{job="duan",instance="well"}', values: '50+0x120'}
      - {series: 'duan_webhook_events_waiting{job="duan",instance="sick"}', values: '20000+0x120'}
      - {series: 'duan_certificate_expiry_timestamp_seconds{job="duan",instance="well"}', values: '0+0x120'}
      - {series: 'duan_certificate_expiry_timestamp_seconds{job="duan",instance="sick"}', values: '86400+0x120'}
    promql_expr_test:
      - expr: count by (alertname, instance) (ALERTS{alertstate="firing"})
        eval_time: 2h
        exp_samples:
          - {labels: '{alertname="DuanDown",instance="sick"}', value: 1}
          - {labels: '{alertname="DuanCutOff",instance="sick"}', value: 1}
          - {labels: '{alertname="DuanVisitsFailing",instance="sick"}', value: 1}
          - {labels: '{alertname="DuanAPIFailing",instance="sick"}', value: 1}
          - {labels: '{alertname="DuanInternalErrors",instance="sick"}', value: 1}
          - {labels: '{alertname="DuanClicksPilingUp",instance="sick"}', value: 1}
          - {labels: '{alertname="DuanClicksLost",instance="sick"}', value: 1}
          - {labels: '{alertname="DuanBackupOverdue",instance="sick"}', value: 1}
          - {labels: '{alertname="DuanWebhookEventsDropped",instance="sick"}', value: 1}
          - {labels: '{alertname="DuanRedisFailing",instance="sick"}', value: 1}
          - {labels: '{alertname="DuanFiltersOutgrown",instance="sick"}', value: 1}
          - {labels: '{alertname="DuanWebhookBacklog",instance="sick"}', value: 1}
          - {labels: '{alertname="DuanCertificateExpiring",instance="sick"}', value: 1}
