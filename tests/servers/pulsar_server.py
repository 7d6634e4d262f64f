"""Pulsar on its own, with one bookie. It needs Java 17 or later, and Maven."""

import hmac
import json
import secrets
import subprocess
from base64 import b64encode, urlsafe_b64encode
from contextlib import suppress
from urllib.request import ProxyHandler, Request, build_opener

from servers.launch import HOST, Server, from_maven, java

_OPENS = [
    *(f"java.base/{name}" for name in ("java.io", "java.lang", "java.nio", "java.util.zip", "sun.net", "sun.nio.ch")),
    *("java.base/jdk.internal.misc", "java.base/jdk.internal.platform", "java.management/sun.management"),
]


class Pulsar(Server):
    scheme = "pulsar"
    ports_needed = 3

    def __init__(self, folder):
        super().__init__(folder)
        self._more, self._headers = {}, {}

    def command(self):
        settings = {
            "clusterName": "standalone",
            "bindAddress": HOST,
            "advertisedAddress": HOST,
            "brokerServicePort": self.port,
            "webServicePort": self.ports[1],
            "listeningInterface": "lo",
            "allowLoopback": "true",
            **dict.fromkeys(
                (f"managedLedgerDefault{size}" for size in ("EnsembleSize", "WriteQuorum", "AckQuorum")), 1
            ),
            "defaultNumberOfNamespaceBundles": 1,
            "systemTopicEnabled": "false",
            "topicLevelPoliciesEnabled": "false",
            "diskUsageThreshold": 0.999,
            "diskUsageWarnThreshold": 0.999,
            # Without fsync a message still survives the server's death, if not the machine's.
            "journalSyncData": "false",
        }
        path = self.folder / "standalone.conf"
        path.write_text("".join(f"{name}={value}\n" for name, value in (settings | self._more).items()))
        jars = from_maven("org.apache.pulsar:pulsar-broker:4.2.4", bom="org.apache.pulsar:pulsar:4.2.4")
        options = ["--config", path, "--no-functions-worker", "--no-stream-storage", "--bookkeeper-port", self.ports[2]]
        return java(jars, "768m", "org.apache.pulsar.PulsarStandaloneStarter", *options, opens=_OPENS)

    def is_ready(self):
        request = Request(f"http://{HOST}:{self.ports[1]}/admin/v2/namespaces/public", headers=self._headers)
        with suppress(OSError), build_opener(ProxyHandler({})).open(request, timeout=10) as reply:
            return "public/default" in json.load(reply)
        return False


class GuardedPulsar(Pulsar):
    """It asks for TLS and a token. `settings` are those that get in."""

    ports_needed = 4

    def __init__(self, folder):
        super().__init__(folder)
        key, certificate, secret = folder / "key.pem", folder / "certificate.pem", secrets.token_bytes(32)
        names = ["-subj", "/CN=localhost", "-addext", "subjectAltName=DNS:localhost"]
        create = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-keyout", key, "-out", certificate]
        subprocess.run([*create, *names], check=True, capture_output=True)
        signed = b".".join(urlsafe_b64encode(part).rstrip(b"=") for part in (b'{"alg":"HS256"}', b'{"sub":"tests"}'))
        token = (signed + b"." + urlsafe_b64encode(hmac.digest(secret, signed, "sha256")).rstrip(b"=")).decode()
        self._headers = {"Authorization": f"Bearer {token}"}
        self._more = {
            "advertisedAddress": "localhost",
            "brokerServicePortTls": self.ports[3],
            "tlsKeyFilePath": key,
            "tlsCertificateFilePath": certificate,
            "authenticationEnabled": "true",
            "authenticationProviders": "org.apache.pulsar.broker.authentication.AuthenticationProviderToken",
            "tokenSecretKey": f"data:;base64,{b64encode(secret).decode()}",
            "brokerClientAuthenticationPlugin": "org.apache.pulsar.client.impl.auth.AuthenticationToken",
            "brokerClientAuthenticationParameters": f"token:{token}",
        }
        url = f"pulsar+ssl://localhost:{self.ports[3]}"
        self.settings = {"pulsar_url": url, "pulsar_token": token, "pulsar_ca_file": certificate}
