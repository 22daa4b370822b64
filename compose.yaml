services:
  duan:
    build: .
    restart: unless-stopped
    environment:
      DUAN_BASE_URL: ${DUAN_BASE_URL:-http://127.0.0.1:8080}
    ports: ["127.0.0.1:8080:8080"]
    volumes: ["data:/data"]
    # A stop finishes requests, and then ships the clicks.
    stop_grace_period: 90s

volumes:
  data:
