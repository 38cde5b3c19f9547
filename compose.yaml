# docs/running.md says how to start it, and what to put in .env.
name: proofdesk

x-proofdesk: &proofdesk
  build: .
  init: true
  env_file: .env
  environment:
    SITE_URL: ${SITE_URL:?Set SITE_URL in .env}
    DATABASE_URL: postgres://proofdesk:${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in .env}@postgres/proofdesk
    REDIS_URL: redis://redis:6379/0
    DATA_DIR: /data
  volumes: [data:/data] # stored files, and the generated secret key
  restart: unless-stopped
  stop_grace_period: 20s
  depends_on:
    migrate: {condition: service_completed_successfully}
    redis: {condition: service_healthy}

# Beat sends the pulse and a worker records it, so this fails when either has stopped.
x-pulse: &pulse
  test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://web:8000/readyz')"]
  start_period: 60s

services:
  migrate:
    <<: *proofdesk
    command: proofdesk migrate
    restart: "no"
    depends_on:
      postgres: {condition: service_healthy}

  web:
    <<: *proofdesk
    command: gunicorn --config python:support.gunicorn --bind 0.0.0.0:8000
    ports: ["127.0.0.1:8000:8000"] # for the proxy that speaks HTTPS
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/healthz')"]
      start_period: 60s

  worker:
    <<: *proofdesk
    command: celery --quiet --app support worker --without-gossip --without-mingle --without-heartbeat
    healthcheck: *pulse

  beat:
    <<: *proofdesk
    command: python -m support.beat
    healthcheck: *pulse

  postgres:
    image: postgres:15
    environment:
      POSTGRES_USER: proofdesk
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in .env}
    volumes: [postgres:/var/lib/postgresql/data]
    shm_size: 256mb
    restart: unless-stopped
    healthcheck:
      # Over TCP: the server that first sets the database up answers on the socket alone.
      test: pg_isready --host 127.0.0.1 --username proofdesk
      interval: 5s
      start_period: 60s

  redis:
    image: redis:7
    command: [redis-server, --save, ""] # it only wakes workers, so it keeps nothing
    restart: unless-stopped
    healthcheck:
      test: redis-cli ping
      interval: 5s

volumes:
  data:
  postgres:
