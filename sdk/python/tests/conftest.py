import json
import os
import subprocess

import pytest

POLICY = """version: 1
gate:
  tools:
    contacts: {effect: read, result: {fields: [{path: email, label: record, kind: email}]}}
"""


@pytest.fixture(scope="session")
def policy(tmp_path_factory):
    folder = tmp_path_factory.mktemp("state")
    os.environ["VOUCHGATE_HOME"] = str(folder / "home")
    (folder / "policy.yaml").write_text(POLICY)
    return folder / "policy.yaml"


@pytest.fixture
def service(policy):
    command = [
        os.environ["VOUCHGATE_BINARY"],
        "serve",
        "--listen=0",
        f"--policy={policy}",
    ]
    environment = os.environ | {"VOUCHGATE_TOKEN": "test"}
    with subprocess.Popen(command, env=environment, stderr=subprocess.PIPE) as process:
        yield (
            process,
            {"url": json.loads(process.stderr.readline())["address"], "token": "test"},
        )
        process.kill()


@pytest.fixture(params=["local", "remote"])
def options(request, policy):
    if request.param == "local":
        return {"policy": policy}
    return request.getfixturevalue("service")[1]
