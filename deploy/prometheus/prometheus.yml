# The rules and the dashboard need job="moodwire" on every role, and the role's name in the label `role`.
global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files: [rules.yml]

scrape_configs:
  - job_name: moodwire-serve
    authorization:
      credentials_file: /run/secrets/api_token
    static_configs:
      - targets: ["serve:8000"]
        labels: { job: moodwire, role: serve }

  # Compose's DNS gives an address for each replica.
  - job_name: moodwire
    dns_sd_configs:
      - { names: [consume, alert, retrain], type: A, port: 9464, refresh_interval: 15s }
    relabel_configs:
      - { source_labels: [__meta_dns_name], target_label: role }
