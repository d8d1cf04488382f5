# `docker compose up` runs a short evaluation, leaves results/compose/report.html here, and exits.
# See docs/docker.md.

x-spritewise: &spritewise
  image: ${SPRITEWISE_IMAGE:-spritewise}
  pull_policy: never
  init: true

# Dask runs whatever it is sent, so its services share one loopback and have no other network.
x-beside-scheduler: &beside-scheduler
  <<: *spritewise
  network_mode: service:scheduler

services:
  scheduler:
    <<: *spritewise
    build: .
    network_mode: none
    entrypoint: [dask, scheduler, --host=127.0.0.1, --no-dashboard, "--dashboard-address=127.0.0.1:0"]

  worker:
    <<: *beside-scheduler
    scale: 2
    entrypoint:
      [dask, worker, "tcp://127.0.0.1:8786", --host=127.0.0.1, --nthreads=1, --no-nanny, --no-dashboard, --death-timeout=30]

  evaluate:
    <<: *beside-scheduler
    # Root only for the first line below, which becomes the owner of the mounted folder.
    user: root
    volumes:
      - .:/work
    environment:
      HOME: /tmp
      OPTIONS: ${SPRITEWISE_OPTIONS:---games aliens,zelda,vault --train-frames 300 --repeats 1 --out results/compose}
    entrypoint:
      - sh
      - -c
      - exec setpriv --reuid="$$(stat -c %u .)" --regid="$$(stat -c %g .)" --clear-groups sh -c "$$0"
      - |
        spritewise evaluate --scheduler tcp://127.0.0.1:8786 $$OPTIONS
        status=$$?
        python -P -c 'import distributed; distributed.Client("tcp://127.0.0.1:8786").shutdown()'
        exit $$status
