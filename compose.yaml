# `docker compose up` runs a short evaluation, leaves results/compose/report.html here, and exits.
# See docs/docker.md.

x-spritewise: &spritewise
  image: ${SPRITEWISE_IMAGE:-spritewise}
  pull_policy: never
  init: true

# Dask runs whatever it is sent, so every service must show the cluster's certificate.
x-tls: &tls
  DASK_DISTRIBUTED__COMM__REQUIRE_ENCRYPTION: "True"
  DASK_DISTRIBUTED__COMM__TLS__CA_FILE: /tls/cluster.crt
  DASK_DISTRIBUTED__COMM__TLS__SCHEDULER__CERT: /tls/cluster.pem
  DASK_DISTRIBUTED__COMM__TLS__WORKER__CERT: /tls/cluster.pem
  DASK_DISTRIBUTED__COMM__TLS__CLIENT__CERT: /tls/cluster.pem

# The services share one loopback and have no other network.
x-beside-scheduler: &beside-scheduler
  <<: *spritewise
  network_mode: service:scheduler

services:
  # A new key for each run. It is readable by any user of these containers, since evaluate runs as you.
  certificate:
    <<: *spritewise
    build: .
    user: root
    network_mode: none
    volumes: ["tls:/tls"]
    working_dir: /tls
    entrypoint:
      - sh
      - -ec
      - |
        openssl req -x509 -newkey rsa:3072 -nodes -days 365 -subj /CN=spritewise -keyout cluster.pem -out cluster.crt
        cat cluster.crt >> cluster.pem
        chmod 644 cluster.pem

  scheduler:
    <<: *spritewise
    network_mode: none
    depends_on:
      certificate: {condition: service_completed_successfully}
    volumes: ["tls:/tls:ro"]
    environment: *tls
    entrypoint:
      [dask, scheduler, --protocol=tls, --host=127.0.0.1, --no-dashboard, "--dashboard-address=127.0.0.1:0",
       --preload=spritewise.evaluation.jobs.cluster]

  worker:
    <<: *beside-scheduler
    scale: 2
    volumes: ["tls:/tls:ro"]
    environment: *tls
    entrypoint:
      [dask, worker, "tls://127.0.0.1:8786", --host=127.0.0.1, --nthreads=1, --no-nanny, --death-timeout=30,
       --no-dashboard, "--dashboard-address=127.0.0.1:0", --preload=spritewise.evaluation.jobs.cluster]

  evaluate:
    <<: *beside-scheduler
    # Root only for the first line below, which becomes the owner of the mounted folder.
    user: root
    volumes:
      - .:/work
      - tls:/tls:ro
    environment:
      <<: *tls
      HOME: /tmp
      OPTIONS: ${SPRITEWISE_OPTIONS:---games aliens,zelda,vault --train-frames 300 --repeats 1 --out results/compose}
    entrypoint:
      - sh
      - -c
      - exec setpriv --reuid="$$(stat -c %u .)" --regid="$$(stat -c %g .)" --clear-groups sh -c "$$0"
      - |
        spritewise evaluate --scheduler tls://127.0.0.1:8786 $$OPTIONS
        status=$$?
        python -P -c 'import distributed; distributed.Client("tls://127.0.0.1:8786").shutdown()'
        exit $$status

volumes:
  tls:
