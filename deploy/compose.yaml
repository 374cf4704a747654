# deploy/make-secrets.sh && docker compose -f deploy/compose.yaml up -d --build
name: moodwire

x-confined: &confined
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  logging:
    driver: local # rotates

x-role: &role
  <<: *confined
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  init: true
  read_only: true
  tmpfs: [/tmp]
  stop_grace_period: 30s
  environment: &environment
    MOODWIRE_CONFIG: /etc/moodwire/moodwire.toml
    MOODWIRE_KAFKA__BOOTSTRAP_SERVERS: kafka:19092
    MOODWIRE_REDIS__URL: redis://redis:6379/0
    MOODWIRE_REDIS__PASSWORD_FILE: /run/secrets/redis_password
    MOODWIRE_METRICS__HOST: 0.0.0.0
  secrets: [redis_password]
  volumes:
    - ./moodwire.toml:/etc/moodwire/moodwire.toml:ro
    - kernels:/var/cache/moodwire
  depends_on:
    redis: { condition: service_healthy }
    create-topics: { condition: service_completed_successfully }
  healthcheck: &healthcheck
    test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:9464/healthz')"]
    interval: 15s
    timeout: 10s
    start_period: 2m

services:
  consume:
    <<: *role
    command: [consume]

  serve:
    <<: *role
    command: [serve]
    environment:
      <<: *environment
      MOODWIRE_API__HOST: 0.0.0.0
      MOODWIRE_API__TOKEN_FILE: /run/secrets/api_token
    secrets: [redis_password, api_token]
    ports: ["127.0.0.1:8000:8000"]
    healthcheck:
      <<: *healthcheck
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/healthz')"]

  alert:
    <<: *role
    command: [alert]

  retrain:
    <<: *role
    command: [retrain]

  kafka:
    <<: *confined
    image: &kafka-image apache/kafka:4.4.0
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: STACK://:19092,HOST://:9092,CONTROLLER://localhost:9093
      KAFKA_ADVERTISED_LISTENERS: STACK://kafka:19092,HOST://127.0.0.1:9092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: STACK:PLAINTEXT,HOST:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_INTER_BROKER_LISTENER_NAME: STACK
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      KAFKA_LOG_DIRS: /var/lib/kafka/data
    volumes: ["kafka:/var/lib/kafka/data"]
    ports: ["127.0.0.1:9092:9092"]
    stop_grace_period: 1m
    healthcheck:
      test: [CMD, bash, -c, "exec 3<>/dev/tcp/127.0.0.1/19092"]
      interval: 5s
      start_period: 2m

  create-topics:
    <<: *confined
    image: *kafka-image
    restart: "no"
    entrypoint: [sh, -ec]
    command:
      - |
        create="/opt/kafka/bin/kafka-topics.sh --bootstrap-server kafka:19092 --create --if-not-exists"
        $$create --topic tweets --partitions 12
        $$create --topic labels --partitions 1
    depends_on:
      kafka: { condition: service_healthy }

  redis:
    <<: *confined
    image: redis:8.8-alpine
    user: redis
    entrypoint: [sh, -ec]
    # The password goes in on standard input, so that no list of processes shows it.
    command:
      - |
        password="$$(cat /run/secrets/redis_password)"
        exec redis-server /etc/redis.conf - <<END
        requirepass $${password:?is empty}
        END
    secrets: [redis_password]
    volumes:
      - ./redis.conf:/etc/redis.conf:ro
      - redis:/data
    stop_grace_period: 1m
    healthcheck:
      test: [CMD-SHELL, 'REDISCLI_AUTH="$$(cat /run/secrets/redis_password)" redis-cli ping | grep -q PONG']
      interval: 5s
      start_period: 2m

  # It has no password, so it has no port. Grafana shows its alerts and runs queries.
  prometheus:
    <<: *confined
    image: prom/prometheus:v3.5.0
    secrets: [api_token]
    volumes:
      - ./prometheus:/etc/prometheus:ro
      - prometheus:/prometheus

  grafana:
    <<: *confined
    image: grafana/grafana:12.1.0
    environment:
      GF_SECURITY_ADMIN_PASSWORD__FILE: /run/secrets/grafana_password
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/moodwire.json
    secrets: [grafana_password]
    volumes:
      - ./grafana/datasource.yml:/etc/grafana/provisioning/datasources/moodwire.yml:ro
      - ./grafana/provider.yml:/etc/grafana/provisioning/dashboards/moodwire.yml:ro
      - ./grafana/moodwire.json:/etc/grafana/dashboards/moodwire.json:ro
      - grafana:/var/lib/grafana
    ports: ["127.0.0.1:3000:3000"]

secrets:
  api_token: { file: ./secrets/api_token }
  redis_password: { file: ./secrets/redis_password }
  grafana_password: { file: ./secrets/grafana_password }

volumes:
  kafka:
  redis:
  kernels:
  prometheus:
  grafana:
