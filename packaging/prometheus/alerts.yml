# Example alerts. The thresholds are starting points: tune them to your storage.
groups:
  - name: nfssniff
    rules:
      - alert: NFSSlowMetadata
        expr: |
          histogram_quantile(0.99, sum by (instance, server, le) (
            rate(nfssniff_call_duration_seconds_bucket{program="nfs", procedure=~"GETATTR|LOOKUP|ACCESS"}[5m])
          )) > 0.1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.server }} takes over 100 ms for more than 1% of metadata calls"

      # The gauge is the outage's own length, so the rule needs no "for".
      - alert: NFSServerNotAnswering
        expr: max by (instance, server, kind) (nfssniff_outage_seconds) > 10
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.server }} has not answered for {{ $value | humanizeDuration }}: {{ $labels.kind }}"

      # This one also sees an outage that came and went between two scrapes.
      - alert: NFSServerWasSilent
        expr: |
          sum by (instance, server) (increase(nfssniff_outages_total[10m])) > 0
          or sum by (instance, server) (increase(nfssniff_unanswered_calls_total[10m])) > 0
          or sum by (instance, server) (increase(nfssniff_disconnected_seconds_total[10m])) > 10
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.server }} had an outage or left calls unanswered in the last 10 minutes"

      # A status has no series until it first occurs, and increase() misses that first step.
      # A WRITE or COMMIT that fails drops data, unless its status makes the client send it again.
      - alert: NFSStorageErrors
        expr: |
          sum by (instance, server, status) (
            (
              increase(nfssniff_call_errors_total[10m]) > 0
              or (nfssniff_call_errors_total unless nfssniff_call_errors_total offset 10m)
            ) and (
              nfssniff_call_errors_total{status=~"IO|NXIO|NOSPC|DQUOT|SERVERFAULT|STALE"}
              or nfssniff_call_errors_total{
                procedure=~"WRITE|COMMIT",
                status!~"JUKEBOX|DELAY|GRACE|LAYOUTTRYLATER|RECALLCONFLICT|RETURNCONFLICT",
                status!~"STALE_CLIENTID|STALE_STATEID|BADSESSION|DEADSESSION|EXPIRED|CLID_INUSE|LEASE_MOVED",
                status!~"BAD_STATEID|OLD_STATEID|ADMIN_REVOKED|DELEG_REVOKED|BAD_SEQID|OPENMODE",
                status!~"NO_GRACE|RECLAIM_BAD|RECLAIM_CONFLICT|CONN_NOT_BOUND_TO_SESSION",
                status!~"SEQ_MISORDERED|SEQ_FALSE_RETRY|BADSLOT|BAD_HIGH_SLOT|RETRY_UNCACHED_REP"
              }
            )
          )
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.server }} answers {{ $labels.status }}"

      - alert: NFSFlushWait
        expr: rate(nfssniff_flush_wait_seconds_total{cause=~"close|sync"}[5m]) > 0.5
        for: 15m
        labels: {severity: info}
        annotations:
          summary: "{{ $labels.client }} waits over half the time for {{ $labels.cause }} flushes to {{ $labels.server }}"

      - alert: NFSRevalidationStorm
        expr: sum by (instance, client, server) (rate(nfssniff_revalidation_wait_seconds_total[5m])) > 0.25
        for: 15m
        labels: {severity: info}
        annotations:
          summary: "{{ $labels.client }} waits over a quarter of the time to revalidate files on {{ $labels.server }}"

      - alert: NfssniffDroppingPackets
        expr: |
          rate(nfssniff_capture_dropped_packets_total[5m])
          / (rate(nfssniff_capture_dropped_packets_total[5m]) + rate(nfssniff_capture_packets_total[5m])) > 0.01
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "nfssniff on {{ $labels.instance }} misses over 1% of packets: raise --buffer"

      - alert: NfssniffLabelsFull
        expr: sum by (instance) (increase(nfssniff_label_overflows_total[15m])) > 0
        labels: {severity: info}
        annotations:
          summary: "nfssniff on {{ $labels.instance }} sums some hosts under other"

      - alert: NfssniffDown
        expr: up{job="nfssniff"} == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "nfssniff on {{ $labels.instance }} cannot be scraped"
