"""Pulsar on its own, with one bookie. It needs Java 17 or later, and Maven."""

import json
from contextlib import suppress
from urllib.request import ProxyHandler, build_opener

from servers.launch import HOST, Server, from_maven, java

_OPENS = [
    *(f"java.base/{name}" for name in ("java.io", "java.lang", "java.nio", "java.util.zip", "sun.net", "sun.nio.ch")),
    *("java.base/jdk.internal.misc", "java.base/jdk.internal.platform", "java.management/sun.management"),
]


class Pulsar(Server):
    """`more` adds to standalone.conf."""

    scheme = "pulsar"
    ports_needed = 3

    def __init__(self, folder, **more):
        super().__init__(folder)
        self._more = more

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
        with suppress(OSError):
            return "public/default" in self.admin("namespaces/public")
        return False

    def admin(self, path):
        with build_opener(ProxyHandler({})).open(f"http://{HOST}:{self.ports[1]}/admin/v2/{path}", timeout=10) as reply:
            return json.load(reply)
