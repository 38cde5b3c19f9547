# Example rules for Prometheus, for a scrape job named proofdesk. monitoring.md explains the metrics.
# Every web host reports the same AI figures, hence max and not sum across instances.
groups:
  - name: proofdesk
    rules:
      - alert: ProofdeskDown
        expr: up{job="proofdesk"} == 0
        for: 2m
        labels: {severity: critical}
        annotations: {summary: "{{ $labels.instance }} does not answer, or refuses METRICS_TOKEN."}

      - alert: ProofdeskDatabaseDown
        expr: proofdesk_database_up == 0
        for: 1m
        labels: {severity: critical}
        annotations: {summary: "{{ $labels.instance }} cannot reach the database."}

      - alert: ProofdeskBackgroundWorkStopped
        expr: time() - max(proofdesk_pulse_timestamp_seconds) > 90
        for: 1m
        labels: {severity: critical}
        annotations: {summary: "The worker, beat or Redis has stopped. The AI and mail wait."}

      - alert: ProofdeskTurnsAreLate
        expr: max(proofdesk_oldest_waiting_turn_seconds) > 120
        for: 2m
        labels: {severity: warning}
        annotations: {summary: "A customer has waited {{ $value | humanizeDuration }} for the AI. Add a worker."}

      - alert: ProofdeskKillSwitchOn
        expr: max(proofdesk_kill_switch) == 1
        labels: {severity: warning}
        annotations: {summary: "The AI is stopped, and all tickets go to staff."}

      - alert: ProofdeskServerErrors
        expr: |
          sum(rate(django_http_responses_total_by_status_total{job="proofdesk", status="500"}[5m]))
            / sum(rate(django_http_responses_total_by_status_total{job="proofdesk"}[5m])) > 0.01
        for: 5m
        labels: {severity: critical}
        annotations: {summary: "{{ $value | humanizePercentage }} of requests fail."}

      - alert: ProofdeskModelFailing
        expr: |
          sum(max without (instance) (rate(proofdesk_model_errors_total[10m])))
            / sum(max without (instance) (rate(proofdesk_model_call_seconds_count[10m]))) > 0.2
        for: 5m
        labels: {severity: critical}
        annotations: {summary: "{{ $value | humanizePercentage }} of model calls fail. Admin's front page may say why."}

      - alert: ProofdeskModelSlow
        expr: |
          histogram_quantile(0.9, sum by (le) (max without (instance) (rate(proofdesk_model_call_seconds_bucket[10m])))) > 30
        for: 10m
        labels: {severity: warning}
        annotations: {summary: "One model call in ten takes over 30 seconds."}

      - alert: ProofdeskToolFailing
        expr: |
          sum by (tool) (max without (instance) (increase(proofdesk_tool_call_seconds_count{status!="succeeded"}[15m]))) > 3
        labels: {severity: warning}
        annotations: {summary: "The tool {{ $labels.tool }} keeps failing."}

      - alert: ProofdeskHandOffsFromFaults
        expr: |
          max by (reason) (increase(proofdesk_agent_escalations_total{reason=~"internal_error|unusable_output|budget_exhausted"}[30m])) > 3
        labels: {severity: warning}
        annotations: {summary: "Tickets are going to staff as {{ $labels.reason }}."}
