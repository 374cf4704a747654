# promtool test rules deploy/prometheus/rules_test.yml
rule_files: [rules.yml]
evaluation_interval: 1m

tests:
  - name: a role is down when its last process is, whether that fails or vanishes
    interval: 1m
    input_series:
      - { series: 'up{job="moodwire", role="consume", instance="a"}', values: 0x30 }
      - { series: 'up{job="moodwire", role="consume", instance="b"}', values: 1x30 }
      - { series: 'up{job="moodwire", role="serve", instance="c"}', values: 1x5 0x5 1x20 }
      - { series: 'up{job="moodwire", role="alert", instance="d"}', values: 1x15 stale }
      - { series: 'up{job="moodwire", role="retrain", instance="e"}', values: 1x5 0x30 }
    alert_rule_test:
      - { eval_time: 7m, alertname: MoodwireRoleDown, exp_alerts: [] }
      - eval_time: 10m
        alertname: MoodwireRoleDown
        exp_alerts:
          - exp_labels: { severity: critical, role: serve }
            exp_annotations:
              summary: "No serve process answers."
              runbook: docs/operations.md#moodwireroledown
      - { eval_time: 14m, alertname: MoodwireRoleDown, exp_alerts: [] }
      - eval_time: 20m
        alertname: MoodwireRoleDown
        exp_alerts:
          - exp_labels: { severity: critical, role: alert }
            exp_annotations:
              summary: "No alert process answers."
              runbook: docs/operations.md#moodwireroledown
      - { eval_time: 15m, alertname: MoodwireRetrainDown, exp_alerts: [] }
      - eval_time: 25m
        alertname: MoodwireRetrainDown
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations:
              summary: "No retrain process answers, so new labels wait."
              runbook: docs/operations.md#moodwireretraindown

  - name: Redis is down when no serve can read it
    interval: 1m
    input_series:
      - { series: 'moodwire_redis_up{instance="a"}', values: 0x10 }
      - { series: 'moodwire_redis_up{instance="b"}', values: 1x4 0x5 }
    alert_rule_test:
      - { eval_time: 4m, alertname: MoodwireRedisDown, exp_alerts: [] }
      - eval_time: 7m
        alertname: MoodwireRedisDown
        exp_alerts:
          - exp_labels: { severity: critical }
            exp_annotations:
              summary: "Redis can't be read."
              runbook: docs/operations.md#moodwireredisdown

  - name: Redis is nearly full only against a limit
    interval: 1m
    input_series:
      - { series: 'moodwire_redis_memory_bytes', values: 90x30 }
      - { series: 'moodwire_redis_memory_limit_bytes', values: 0x9 200x9 100x10 }
    alert_rule_test:
      - { eval_time: 9m, alertname: MoodwireRedisNearlyFull, exp_alerts: [] }
      - { eval_time: 19m, alertname: MoodwireRedisNearlyFull, exp_alerts: [] }
      - eval_time: 28m
        alertname: MoodwireRedisNearlyFull
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations:
              summary: "Redis uses 90% of its maxmemory."
              runbook: docs/operations.md#moodwireredisnearlyfull

  - name: a consumer that stops committing is named, and one that is starting is not
    interval: 1m
    input_series:
      - { series: 'moodwire_last_commit_timestamp_seconds{instance="a"}', values: 0+60x5 300x10 }
      - { series: 'moodwire_last_commit_timestamp_seconds{instance="b"}', values: 0x3 240+60x12 }
    alert_rule_test:
      - { eval_time: 5m, alertname: MoodwireConsumerStuck, exp_alerts: [] }
      - eval_time: 12m
        alertname: MoodwireConsumerStuck
        exp_alerts:
          - exp_labels: { severity: critical, instance: a }
            exp_annotations:
              summary: "Consumer a commits nothing."
              runbook: docs/operations.md#moodwireconsumerstuck

  - name: a rebalance passes, and an unread partition or a missing topic does not
    interval: 1m
    input_series:
      - { series: 'moodwire_unread_partitions', values: 0 2 0x3 1x5 0x10 }
      - { series: 'moodwire_source_problems', values: 0x14 1x8 }
    alert_rule_test:
      - { eval_time: 4m, alertname: MoodwirePartitionsUnread, exp_alerts: [] }
      - eval_time: 10m
        alertname: MoodwirePartitionsUnread
        exp_alerts:
          - exp_labels: { severity: critical }
            exp_annotations:
              summary: "A partition or a Kafka topic is not being read."
              runbook: docs/operations.md#moodwirepartitionsunread
      - { eval_time: 14m, alertname: MoodwirePartitionsUnread, exp_alerts: [] }
      - eval_time: 20m
        alertname: MoodwirePartitionsUnread
        exp_alerts:
          - exp_labels: { severity: critical }
            exp_annotations:
              summary: "A partition or a Kafka topic is not being read."
              runbook: docs/operations.md#moodwirepartitionsunread

  - name: a growing backlog is falling behind
    interval: 1m
    input_series:
      - { series: 'moodwire_backlog_records', values: 0+10000x30 }
      - { series: 'moodwire_records_total{outcome="posts"}', values: 0+6000x30 }
    alert_rule_test:
      - { eval_time: 5m, alertname: MoodwireFallingBehind, exp_alerts: [] }
      - eval_time: 20m
        alertname: MoodwireFallingBehind
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations:
              summary: "200k records wait, and the consumers are not gaining."
              runbook: docs/operations.md#moodwirefallingbehind

  - name: a shrinking backlog is not
    interval: 1m
    input_series:
      - { series: 'moodwire_backlog_records', values: 9000000-10000x30 }
      - { series: 'moodwire_records_total{outcome="posts"}', values: 0+60000x30 }
    alert_rule_test:
      - { eval_time: 25m, alertname: MoodwireFallingBehind, exp_alerts: [] }

  - name: nor are a few seconds of a fast stream
    interval: 1m
    input_series:
      - { series: 'moodwire_backlog_records', values: 50000+100x30 }
      - { series: 'moodwire_records_total{outcome="posts"}', values: 0+6000000x30 }
    alert_rule_test:
      - { eval_time: 25m, alertname: MoodwireFallingBehind, exp_alerts: [] }

  - name: a gap is reported for an hour
    interval: 1m
    input_series:
      - { series: 'moodwire_last_gap_timestamp_seconds', values: 0x4 300x70 }
    alert_rule_test:
      - { eval_time: 4m, alertname: MoodwireRecordsLost, exp_alerts: [] }
      - eval_time: 5m
        alertname: MoodwireRecordsLost
        exp_alerts:
          - exp_labels: { severity: critical }
            exp_annotations:
              summary: "Kafka no longer had records that were needed, so counts have a gap."
              runbook: docs/operations.md#moodwirerecordslost
      - { eval_time: 70m, alertname: MoodwireRecordsLost, exp_alerts: [] }

  - name: the feed is silent only when it is for every consumer
    interval: 1m
    input_series:
      - { series: 'moodwire_freshness_seconds{instance="a"}', values: 0+60x90 }
      - { series: 'moodwire_freshness_seconds{instance="b"}', values: 0x20 60+60x70 }
    alert_rule_test:
      - { eval_time: 70m, alertname: MoodwireNoPosts, exp_alerts: [] }
      - eval_time: 85m
        alertname: MoodwireNoPosts
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations:
              summary: "No post was counted for an hour."
              runbook: docs/operations.md#moodwirenoposts

  - name: dead letters matter as a share
    interval: 1m
    input_series:
      - { series: 'moodwire_records_total{outcome="posts"}', values: 0+900x50 }
      - { series: 'moodwire_records_total{outcome="dead_letters"}', values: 0+10x20 300+100x29 }
    alert_rule_test:
      - { eval_time: 20m, alertname: MoodwireDeadLetters, exp_alerts: [] }
      - eval_time: 45m
        alertname: MoodwireDeadLetters
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations:
              summary: "10% of the records can't be read."
              runbook: docs/operations.md#moodwiredeadletters

  - name: but not a few in a quiet feed
    interval: 1m
    input_series:
      - { series: 'moodwire_records_total{outcome="posts"}', values: 0+1x20 }
      - { series: 'moodwire_records_total{outcome="dead_letters"}', values: 0x5 3x15 }
    alert_rule_test:
      - { eval_time: 14m, alertname: MoodwireDeadLetters, exp_alerts: [] }

  - name: one working alerter is enough
    interval: 1m
    input_series:
      - { series: 'moodwire_alerter_turn_timestamp_seconds{role="alert", instance="a"}', values: 0x30 }
      - { series: 'moodwire_alerter_turn_timestamp_seconds{role="alert", instance="b"}', values: 0+60x10 600x20 }
    alert_rule_test:
      - { eval_time: 12m, alertname: MoodwireAlerterStuck, exp_alerts: [] }
      - eval_time: 20m
        alertname: MoodwireAlerterStuck
        exp_alerts:
          - exp_labels: { severity: critical }
            exp_annotations:
              summary: "No alerter finishes its turns, so nobody would be paged."
              runbook: docs/operations.md#moodwirealerterstuck

  - name: messages that wait name their channel
    interval: 1m
    input_series:
      - { series: 'moodwire_alert_messages_waiting{channel="pager"}', values: 0 1x10 }
      - { series: 'moodwire_alert_messages_waiting{channel="chat"}', values: 0 3 0x10 }
    alert_rule_test:
      - { eval_time: 3m, alertname: MoodwirePagesUndelivered, exp_alerts: [] }
      - eval_time: 8m
        alertname: MoodwirePagesUndelivered
        exp_alerts:
          - exp_labels: { severity: critical, channel: pager }
            exp_annotations:
              summary: "Messages for channel pager are not getting through."
              runbook: docs/operations.md#moodwirepagesundelivered

  - name: a refused model is no failure
    interval: 1m
    input_series:
      - { series: 'moodwire_retrains_total{result="refused", instance="a"}', values: 0+1x20 }
      - { series: 'moodwire_retrains_total{result="failed", instance="a"}', values: 0x10 1x10 }
    alert_rule_test:
      - { eval_time: 9m, alertname: MoodwireRetrainFailing, exp_alerts: [] }
      - eval_time: 12m
        alertname: MoodwireRetrainFailing
        exp_alerts:
          - exp_labels: { severity: warning, instance: a, result: failed }
            exp_annotations:
              summary: "Retraining failed on a."
              runbook: docs/operations.md#moodwireretrainfailing
