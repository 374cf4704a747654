# The health of the service itself. Changes in sentiment and volume are paged by `moodwire alert`.
groups:
  - name: moodwire
    rules:
      - alert: MoodwireRoleDown
        expr: |
          label_replace(absent(up{job="moodwire", role="consume"} == 1), "role", "consume", "", "")
          or label_replace(absent(up{job="moodwire", role="serve"} == 1), "role", "serve", "", "")
          or label_replace(absent(up{job="moodwire", role="alert"} == 1), "role", "alert", "", "")
        for: 3m
        labels: { severity: critical }
        annotations:
          summary: "No {{ $labels.role }} process answers."
          runbook: docs/operations.md#moodwireroledown

      - alert: MoodwireRetrainDown
        expr: absent(up{job="moodwire", role="retrain"} == 1)
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "No retrain process answers, so new labels wait."
          runbook: docs/operations.md#moodwireretraindown

      - alert: MoodwireRedisDown
        expr: max(moodwire_redis_up) == 0
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: "Redis can't be read."
          runbook: docs/operations.md#moodwireredisdown

      - alert: MoodwireRedisNearlyFull
        expr: max(moodwire_redis_memory_bytes / (moodwire_redis_memory_limit_bytes > 0)) > 0.85
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "Redis uses {{ $value | humanizePercentage }} of its maxmemory."
          runbook: docs/operations.md#moodwireredisnearlyfull

      - alert: MoodwireConsumerStuck
        expr: time() - moodwire_last_commit_timestamp_seconds > 60
        for: 3m
        labels: { severity: critical }
        annotations:
          summary: "Consumer {{ $labels.instance }} commits nothing."
          runbook: docs/operations.md#moodwireconsumerstuck

      - alert: MoodwirePartitionsUnread
        expr: max(moodwire_unread_partitions) > 0 or max(moodwire_source_problems) > 0
        for: 3m
        labels: { severity: critical }
        annotations:
          summary: "A partition or a Kafka topic is not being read."
          runbook: docs/operations.md#moodwirepartitionsunread

      - alert: MoodwireFallingBehind
        expr: |
          max(moodwire_backlog_records) > 1000 + 60 * sum(rate(moodwire_records_total[5m]))
          and max(deriv(moodwire_backlog_records[10m])) >= 0
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "{{ $value | humanize }} records wait, and the consumers are not gaining."
          runbook: docs/operations.md#moodwirefallingbehind

      - alert: MoodwireRecordsLost
        expr: time() - max(moodwire_last_gap_timestamp_seconds > 0) < 3600
        labels: { severity: critical }
        annotations:
          summary: "Kafka no longer had records that were needed, so counts have a gap."
          runbook: docs/operations.md#moodwirerecordslost

      - alert: MoodwireNoPosts
        expr: min(moodwire_freshness_seconds) > 3600
        labels: { severity: warning }
        annotations:
          summary: "No post was counted for an hour."
          runbook: docs/operations.md#moodwirenoposts

      - alert: MoodwireDeadLetters
        expr: |
          sum(increase(moodwire_records_total{outcome="dead_letters"}[10m])) / sum(increase(moodwire_records_total[10m])) > 0.05
          and sum(increase(moodwire_records_total{outcome="dead_letters"}[10m])) > 10
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "{{ $value | humanizePercentage }} of the records can't be read."
          runbook: docs/operations.md#moodwiredeadletters

      - alert: MoodwireAlerterStuck
        expr: time() - max(moodwire_alerter_turn_timestamp_seconds{role="alert"}) > 120
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: "No alerter finishes its turns, so nobody would be paged."
          runbook: docs/operations.md#moodwirealerterstuck

      - alert: MoodwirePagesUndelivered
        expr: max by (channel) (moodwire_alert_messages_waiting) > 0
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: "Messages for channel {{ $labels.channel }} are not getting through."
          runbook: docs/operations.md#moodwirepagesundelivered

      - alert: MoodwireRetrainFailing
        expr: increase(moodwire_retrains_total{result="failed"}[1h]) > 0
        labels: { severity: warning }
        annotations:
          summary: "Retraining failed on {{ $labels.instance }}."
          runbook: docs/operations.md#moodwireretrainfailing
