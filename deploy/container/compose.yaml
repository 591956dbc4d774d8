# synth, programs and conversation in a container each, sounding on a laptop. See docs/operating.md.
name: vox

x-service: &service
  build:
    context: ../..
    dockerfile: deploy/container/Containerfile
  init: true
  restart: unless-stopped
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: [no-new-privileges:true]
  # They find each other by the sockets in this one home.
  volumes: [home:/vox]
  environment:
    VOX_OUTPUT_DIR: /vox/music
    # A name with no value is passed on from your shell, if it is set there.
    VOX_PLAYBACK_URL:
    VOX_PLAYBACK_TOKEN:
    OTEL_EXPORTER_OTLP_ENDPOINT:

services:
  synth:
    <<: *service
    command: [synth, --listen, "0.0.0.0:8421"]
    ports: ["127.0.0.1:8421:8421"]

  programs:
    <<: *service
    command: [programs, --listen, "0.0.0.0:8421"]
    ports: ["127.0.0.1:8423:8421"]

  conversation:
    <<: *service
    command: [conversation, --listen, "0.0.0.0:8421"]
    ports: ["127.0.0.1:8422:8421"]

volumes:
  home:
