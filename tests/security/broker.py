"""One Kafka with an authorizer and three listeners: plain (for the tests' own use), SASL_SSL and SSL."""

import uuid
from contextlib import closing, contextmanager
from dataclasses import dataclass

from kafka import KafkaAdminClient
from kafka.admin import (
    ACL,
    ACLOperation,
    ACLPermissionType,
    ResourcePattern,
    ResourceType,
    ScramMechanism,
    UserScramCredentialUpsertion,
)

from service.local.kafka import LocalKafka, create_topic
from service.local.server import free_port
from tests.security.certificates import Certificates
from tests.support.waiting import eventually

PASSWORD = "kafka s3cret/#@'=,"
MODULES = "org.apache.kafka.common.security"


@dataclass
class Broker:
    plain: str
    sasl: str
    mutual: str
    certificates: Certificates

    def topic(self, partitions=1):
        name = f"posts-{uuid.uuid4().hex[:8]}"
        create_topic(self.plain, name, partitions)
        return name

    def admin(self):
        return closing(KafkaAdminClient(bootstrap_servers=self.plain))

    def over_sasl(self, **more):
        return {
            "bootstrap_servers": self.sasl,
            "security_protocol": "SASL_SSL",
            "ssl_cafile": self.certificates.authority,
        } | more

    def with_certificate(self):
        """As the user `certified`."""
        return {
            "bootstrap_servers": self.mutual,
            "security_protocol": "SSL",
            "ssl_cafile": self.certificates.authority,
        } | self.certificates.client

    def scram_user(self, grants=()):
        """Gives the settings of a new user."""
        name = f"user-{uuid.uuid4().hex[:8]}"
        with self.admin() as admin:
            credential = UserScramCredentialUpsertion(name, ScramMechanism.SCRAM_SHA_512, PASSWORD)
            assert not any(admin.alter_user_scram_credentials([credential]).values())
            eventually(lambda: not admin.describe_user_scram_credentials([name])[name]["error"])
        self.allow(name, grants)
        return self.over_sasl(sasl_mechanism="SCRAM-SHA-512", sasl_username=name, sasl_password=PASSWORD)

    def allow(self, user, grants):
        """Each grant is (operation, "topic" or "group", name)."""
        acls = [
            ACL(
                f"User:{user}",
                "*",
                ACLOperation[operation.upper()],
                ACLPermissionType.ALLOW,
                ResourcePattern(ResourceType[kind.upper()], name),
            )
            for operation, kind, name in grants
        ]
        if acls:
            with self.admin() as admin:
                assert not admin.create_acls(acls)["failed"]
                eventually(lambda: admin.describe_acls(acls[-1])[0])


@contextmanager
def running_broker(folder, certificates):
    kafka = LocalKafka(folder)
    sasl, mutual = f"127.0.0.1:{free_port()}", f"127.0.0.1:{free_port()}"
    for key in ("listeners", "advertised.listeners"):
        kafka.properties[key] += f",SIGNED://{sasl},MUTUAL://{mutual}"
    kafka.properties["listener.security.protocol.map"] += ",SIGNED:SASL_SSL,MUTUAL:SSL"
    signed = "listener.name.signed"
    kafka.properties |= {
        "authorizer.class.name": "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
        "super.users": "User:ANONYMOUS",
        "auto.create.topics.enable": "true",  # so that a client that asked for it would be found out
        "ssl.keystore.type": "PEM",
        "ssl.keystore.location": certificates.server,
        "ssl.truststore.type": "PEM",
        "ssl.truststore.location": certificates.authority,
        "ssl.principal.mapping.rules": "RULE:^.*CN=([^,]*).*$/$1/",
        "listener.name.mutual.ssl.client.auth": "required",
        "sasl.enabled.mechanisms": "SCRAM-SHA-512,OAUTHBEARER",
        f"{signed}.scram-sha-512.sasl.jaas.config": f"{MODULES}.scram.ScramLoginModule required;",
        # Kafka's default validator takes unsigned tokens, and checks their subject and expiry.
        f"{signed}.oauthbearer.sasl.jaas.config": f"{MODULES}.oauthbearer.OAuthBearerLoginModule required "
        'unsecuredLoginStringClaim_sub="broker";',
        f"{signed}.oauthbearer.connections.max.reauth.ms": "60000",  # a session then ends with its token
    }
    with kafka:
        yield Broker(kafka.bootstrap_servers, sasl, mutual, certificates)
