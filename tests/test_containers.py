"""The image and the Compose file, on a real container engine. docs/docker.md says how to run these."""

import json
import os
import shutil
import subprocess
import uuid
from contextlib import closing

import docker
import pytest

from spritewise.evaluation.results.reader import read_run

pytestmark = pytest.mark.docker
IMAGE = os.environ.get("SPRITEWISE_IMAGE", "spritewise")


@pytest.fixture(scope="module")
def engine():
    try:
        client = docker.from_env(timeout=600)
    except docker.errors.DockerException:
        pytest.skip("needs a container engine: start Docker, or set DOCKER_HOST")
    with closing(client):
        try:
            client.images.get(IMAGE)
        except docker.errors.ImageNotFound:
            pytest.skip(f"needs the image {IMAGE}: run `docker compose build`")
        yield client


def run(engine, script, **options):
    container = engine.containers.run(
        IMAGE, [script], entrypoint=["sh", "-ec"], detach=True, network_mode="none", **options
    )
    try:
        assert container.wait()["StatusCode"] == 0, container.logs().decode()
        return container.logs(stderr=False).decode().splitlines()
    finally:
        container.remove(force=True)


def test_the_image_plays_the_real_framework_offline_and_not_as_root(engine):
    user, record = run(engine, "id -u; spritewise play zelda --agent random --json")
    assert user != "0"
    assert (json.loads(record)["engine"], json.loads(record)["finished"]) == ("gvgai", True)


def test_the_image_holds_the_2021_edition(engine):
    assert json.loads(run(engine, "spritewise doctor --framework 2021 --json")[-1])["check"] == "bridge"


def test_nothing_is_left_to_compile_for_any_user(engine):
    play = "spritewise play --engine builtin --move-steps 50 >&2; spritewise play zelda --agent random >&2"
    new = r"find /var/cache/spritewise /tmp -newer /tmp/start \( -name '*.nbc' -o -name '*.class' \)"
    assert run(engine, f"touch /tmp/start; {play}; {new}", user="4321", environment={"HOME": "/tmp"}) == []


def test_compose_evaluates_leaves_the_users_own_report_and_exits(engine, tmp_path, request):
    program = ["docker-compose"] if shutil.which("docker-compose") else ["docker", "compose"]
    shutil.copy(request.config.rootpath / "compose.yaml", tmp_path)
    if os.geteuid() == 0:
        os.chown(tmp_path, 4321, 4321)
    project = f"spritewise-test-{uuid.uuid4().hex[:8]}"
    options = "--games zelda,vault --agent scratch --train-frames 50 --repeats 1 --move-steps 10 --out out"

    def compose(*arguments):
        command, env = [*program, "-p", project, *arguments], os.environ | {"SPRITEWISE_OPTIONS": options}
        subprocess.run(command, cwd=tmp_path, env=env, timeout=600, check=True)

    try:
        compose("up", "--no-build", "--scale", "worker=3")
        containers = engine.containers.list(
            all=True, filters={"label": f"com.docker.compose.project={project}"}
        )
        ends = [(container.status, container.attrs["State"]["ExitCode"]) for container in containers]
        assert ends == [("exited", 0)] * 6
        assert not any(container.attrs["HostConfig"]["PortBindings"] for container in containers)
    finally:
        compose("down", "--volumes")
    assert read_run(tmp_path / "out").games == ["zelda", "vault"]
    assert (tmp_path / "out" / "report.html").stat().st_uid == tmp_path.stat().st_uid
