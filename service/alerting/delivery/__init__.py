"""Gets messages to Slack, PagerDuty, webhooks and Alertmanager."""
