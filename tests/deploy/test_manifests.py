import re

import pytest
import yaml

from service.local.programs import find_program
from service.settings import load_settings
from tests.support.deploy import (
    DEPLOY,
    KUSTOMIZE,
    ROOT,
    compose_services,
    make_secrets,
    output_of,
    prometheus_program,
)

ROLES = {"consume", "serve", "alert", "retrain"}


def test_compose_listens_on_loopback_only_and_holds_no_secret():
    services = compose_services()
    assert services.keys() == ROLES | {"kafka", "create-topics", "redis", "prometheus", "grafana"}
    ports = {name: port["host_ip"] for name, service in services.items() for port in service.get("ports", [])}
    assert ports == dict.fromkeys(["serve", "kafka", "grafana"], "127.0.0.1")
    for service in services.values():
        assert service["cap_drop"] == ["ALL"]
        mounted = {secret["target"] for secret in service.get("secrets", [])}
        for name, value in service.get("environment", {}).items():
            assert value in mounted or not re.search("PASSWORD|TOKEN", name)
        for volume in service.get("volumes", []):
            assert volume["type"] == "volume" or (volume["read_only"] and (ROOT / volume["source"]).exists())


def test_secrets_are_random_private_and_made_once(tmp_path):
    secrets = make_secrets(tmp_path)
    values = {file.name: file.read_text() for file in secrets.iterdir()}
    assert values.keys() == yaml.safe_load((DEPLOY / "compose.yaml").read_text())["secrets"].keys()
    assert len({value for value in values.values() if re.fullmatch("[0-9a-f]{48}", value)}) == 3
    assert secrets.stat().st_mode & 0o777 == 0o700
    assert {file.name: file.read_text() for file in make_secrets(tmp_path).iterdir()} == values


@pytest.fixture(scope="module")
def built():
    documents = yaml.safe_load_all(output_of(find_program(KUSTOMIZE), "build", DEPLOY / "kubernetes"))
    return {(each["kind"], each["metadata"]["name"]): each for each in documents}


@pytest.mark.parametrize("role", sorted(ROLES))
def test_each_deployment_probes_the_port_that_its_settings_open(built, role, tmp_path, monkeypatch):
    pod = built["Deployment", f"moodwire-{role}"]["spec"]["template"]["spec"]
    [container] = pod["containers"]
    for name, value in built["ConfigMap", container["envFrom"][0]["configMapRef"]["name"]]["data"].items():
        monkeypatch.setenv(name, value)
    [files] = [volume["configMap"]["name"] for volume in pod["volumes"] if "configMap" in volume]
    (file := tmp_path / "moodwire.toml").write_text(built["ConfigMap", files]["data"]["moodwire.toml"])
    settings = load_settings(file)
    listener = settings.api if role == "serve" else settings.metrics

    assert (container["args"], listener.host) == ([role], "0.0.0.0")
    assert container["ports"] == [{"name": "http", "containerPort": listener.port}]
    assert container["livenessProbe"]["httpGet"] == {"path": "/healthz", "port": "http"}
    assert container["resources"].keys() == {"requests", "limits"}
    assert f"USER {pod['securityContext']['runAsUser']}:" in (DEPLOY / "Dockerfile").read_text()


def test_the_autoscaler_finds_the_consumers_and_their_group(built):
    scaling = built["ScaledObject", "moodwire-consume"]["spec"]
    deployment = built["Deployment", scaling["scaleTargetRef"]["name"]]["spec"]
    environment = deployment["template"]["spec"]["containers"][0]["envFrom"][0]["configMapRef"]["name"]
    named = {value for key, value in scaling["triggers"][0]["metadata"].items() if key.endswith("FromEnv")}
    assert len(named & built["ConfigMap", environment]["data"].keys()) == 2
    assert "replicas" not in deployment


def test_every_rule_passes_unit_tests_and_has_a_runbook_entry():
    tests = DEPLOY / "prometheus" / "rules_test.yml"
    output_of(prometheus_program("promtool"), "test", "rules", tests)
    [group] = yaml.safe_load((DEPLOY / "prometheus" / "rules.yml").read_text())["groups"]
    checks = [
        check for case in yaml.safe_load(tests.read_text())["tests"] for check in case["alert_rule_test"]
    ]
    runbook = (ROOT / "docs" / "operations.md").read_text(encoding="utf-8")
    assert (
        {rule["alert"] for rule in group["rules"]}
        == {check["alertname"] for check in checks if check["exp_alerts"]}
        == {check["alertname"] for check in checks if not check["exp_alerts"]}
        == set(re.findall(r"^### (Moodwire\w+)", runbook, re.MULTILINE))
    )
