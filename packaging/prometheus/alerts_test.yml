# For `promtool test rules`. Instance a is in trouble, and b is healthy.
rule_files: [alerts.yml]
evaluation_interval: 1m
tests:
  - name: NFSSlowMetadata
    interval: 1m
    input_series:
      - series: 'nfssniff_call_duration_seconds_bucket{instance="a", client="c", server="s", program="nfs", procedure="GETATTR", le="0.1"}'
        values: 0+90x30
      - series: 'nfssniff_call_duration_seconds_bucket{instance="b", client="c", server="s", program="nfs", procedure="GETATTR", le="0.1"}'
        values: 0+100x30
      - series: 'nfssniff_call_duration_seconds_bucket{instance="a", client="c", server="s", program="nfs", procedure="GETATTR", le="1"}'
        values: 0+100x30
      - series: 'nfssniff_call_duration_seconds_bucket{instance="b", client="c", server="s", program="nfs", procedure="GETATTR", le="1"}'
        values: 0+100x30
      - series: 'nfssniff_call_duration_seconds_bucket{instance="a", client="c", server="s", program="nfs", procedure="GETATTR", le="+Inf"}'
        values: 0+100x30
      - series: 'nfssniff_call_duration_seconds_bucket{instance="b", client="c", server="s", program="nfs", procedure="GETATTR", le="+Inf"}'
        values: 0+100x30
    alert_rule_test:
      - {alertname: NFSSlowMetadata, eval_time: 5m, exp_alerts: []}
      - alertname: NFSSlowMetadata
        eval_time: 20m
        exp_alerts:
          - exp_labels: {instance: a, server: s, severity: warning}
            exp_annotations: {summary: "s takes over 100 ms for more than 1% of metadata calls"}

  - name: NFSServerNotAnswering
    interval: 1m
    input_series:
      - series: 'nfssniff_outage_seconds{instance="a", client="c", server="s", kind="server-stall"}'
        values: 0 0 30 90 0 0
      - series: 'nfssniff_outage_seconds{instance="a", client="d", server="s", kind="server-stall"}'
        values: 0 0 20 80 0 0
      - series: 'nfssniff_outage_seconds{instance="b", client="c", server="s", kind="server-stall"}'
        values: 0 0 4 0 0 0
    alert_rule_test:
      - {alertname: NFSServerNotAnswering, eval_time: 1m, exp_alerts: []}
      - alertname: NFSServerNotAnswering
        eval_time: 2m
        exp_alerts:
          - exp_labels: {instance: a, server: s, kind: server-stall, severity: critical}
            exp_annotations: {summary: "s has not answered for 30s: server-stall"}
      - {alertname: NFSServerNotAnswering, eval_time: 4m, exp_alerts: []}

  - name: NFSServerWasSilent
    interval: 1m
    input_series:
      - series: 'nfssniff_outages_total{instance="a", client="c", server="u", kind="network-outage"}'
        values: 0+0x5 1+0x20
      - series: 'nfssniff_outages_total{instance="b", client="c", server="u", kind="network-outage"}'
        values: 2+0x30
      - series: 'nfssniff_unanswered_calls_total{instance="a", client="c", server="s"}'
        values: 0+0x5 1+0x20
      - series: 'nfssniff_unanswered_calls_total{instance="b", client="c", server="s"}'
        values: 3+0x30
      - series: 'nfssniff_disconnected_seconds_total{instance="a", client="c", server="t"}'
        values: 0+0x5 40+0x20
      - series: 'nfssniff_disconnected_seconds_total{instance="b", client="c", server="t"}'
        values: 0+0x5 1+0x20
    alert_rule_test:
      - {alertname: NFSServerWasSilent, eval_time: 20m, exp_alerts: []}
      - alertname: NFSServerWasSilent
        eval_time: 7m
        exp_alerts:
          - exp_labels: {instance: a, server: s, severity: warning}
            exp_annotations: {summary: "s had an outage or left calls unanswered in the last 10 minutes"}
          - exp_labels: {instance: a, server: t, severity: warning}
            exp_annotations: {summary: "t had an outage or left calls unanswered in the last 10 minutes"}
          - exp_labels: {instance: a, server: u, severity: warning}
            exp_annotations: {summary: "u had an outage or left calls unanswered in the last 10 minutes"}

  - name: NFSStorageErrors
    interval: 1m
    input_series:
      - series: 'nfssniff_call_errors_total{instance="a", client="c", server="s", status="NOSPC"}'
        values: _x15 1+0x30
      - series: 'nfssniff_call_errors_total{instance="a", client="c", server="s", status="STALE"}'
        values: 1+0x14 2+0x30
      - series: 'nfssniff_call_errors_total{instance="b", client="c", server="s", status="NOENT"}'
        values: 0+100x45
      - series: 'nfssniff_call_errors_total{instance="a", client="c", server="s", procedure="WRITE", status="ACCES"}'
        values: _x15 1+0x30
      - series: 'nfssniff_call_errors_total{instance="a", client="c", server="s", procedure="COMMIT", status="ROFS"}'
        values: 1+0x14 2+0x30
      - series: 'nfssniff_call_errors_total{instance="b", client="c", server="s", procedure="LOOKUP", status="ACCES"}'
        values: 0+100x45
      - series: 'nfssniff_call_errors_total{instance="b", client="c", server="s", procedure="WRITE", status="DELAY"}'
        values: 0+100x45
    alert_rule_test:
      - {alertname: NFSStorageErrors, eval_time: 40m, exp_alerts: []}
      - alertname: NFSStorageErrors
        eval_time: 16m
        exp_alerts:
          - exp_labels: {instance: a, server: s, status: NOSPC, severity: warning}
            exp_annotations: {summary: "s answers NOSPC"}
          - exp_labels: {instance: a, server: s, status: STALE, severity: warning}
            exp_annotations: {summary: "s answers STALE"}
          - exp_labels: {instance: a, server: s, status: ACCES, severity: warning}
            exp_annotations: {summary: "s answers ACCES"}
          - exp_labels: {instance: a, server: s, status: ROFS, severity: warning}
            exp_annotations: {summary: "s answers ROFS"}

  - name: NFSFlushWait
    interval: 1m
    input_series:
      - series: 'nfssniff_flush_wait_seconds_total{instance="a", client="c", server="s", cause="close"}'
        values: 0+45x30
      - series: 'nfssniff_flush_wait_seconds_total{instance="b", client="c", server="s", cause="close"}'
        values: 0+20x30
    alert_rule_test:
      - {alertname: NFSFlushWait, eval_time: 10m, exp_alerts: []}
      - alertname: NFSFlushWait
        eval_time: 25m
        exp_alerts:
          - exp_labels: {instance: a, client: c, server: s, cause: close, severity: info}
            exp_annotations: {summary: "c waits over half the time for close flushes to s"}

  - name: NFSRevalidationStorm
    interval: 1m
    input_series:
      - series: 'nfssniff_revalidation_wait_seconds_total{instance="a", client="c", server="s", cause="expired"}'
        values: 0+20x30
      - series: 'nfssniff_revalidation_wait_seconds_total{instance="b", client="c", server="s", cause="expired"}'
        values: 0+5x30
    alert_rule_test:
      - {alertname: NFSRevalidationStorm, eval_time: 10m, exp_alerts: []}
      - alertname: NFSRevalidationStorm
        eval_time: 25m
        exp_alerts:
          - exp_labels: {instance: a, client: c, server: s, severity: info}
            exp_annotations: {summary: "c waits over a quarter of the time to revalidate files on s"}

  - name: NfssniffDroppingPackets
    interval: 1m
    input_series:
      - series: 'nfssniff_capture_dropped_packets_total{instance="a"}'
        values: 0+50x30
      - series: 'nfssniff_capture_dropped_packets_total{instance="b"}'
        values: 0+1x30
      - series: 'nfssniff_capture_packets_total{instance="a"}'
        values: 0+1000x30
      - series: 'nfssniff_capture_packets_total{instance="b"}'
        values: 0+1000x30
    alert_rule_test:
      - {alertname: NfssniffDroppingPackets, eval_time: 5m, exp_alerts: []}
      - alertname: NfssniffDroppingPackets
        eval_time: 20m
        exp_alerts:
          - exp_labels: {instance: a, severity: warning}
            exp_annotations: {summary: "nfssniff on a misses over 1% of packets: raise --buffer"}

  - name: NfssniffLabelsFull
    interval: 1m
    input_series:
      - series: 'nfssniff_label_overflows_total{instance="a", table="calls"}'
        values: 0+5x30
      - series: 'nfssniff_label_overflows_total{instance="b", table="calls"}'
        values: 0+0x30
    alert_rule_test:
      - alertname: NfssniffLabelsFull
        eval_time: 10m
        exp_alerts:
          - exp_labels: {instance: a, severity: info}
            exp_annotations: {summary: "nfssniff on a sums some hosts under other"}

  - name: NfssniffDown
    interval: 1m
    input_series:
      - series: 'up{instance="a", job="nfssniff"}'
        values: 0+0x30
      - series: 'up{instance="b", job="nfssniff"}'
        values: 1+0x30
    alert_rule_test:
      - {alertname: NfssniffDown, eval_time: 2m, exp_alerts: []}
      - alertname: NfssniffDown
        eval_time: 10m
        exp_alerts:
          - exp_labels: {instance: a, job: nfssniff, severity: warning}
            exp_annotations: {summary: "nfssniff on a cannot be scraped"}
