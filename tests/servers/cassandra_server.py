"""One node of Cassandra. It needs Java 17 and Maven."""

import json

from servers.launch import HOST, Server, from_maven, java

_OPENS = [
    *(f"java.base/java.{name}" for name in ("io", "lang", "lang.reflect", "nio", "util", "util.concurrent")),
    *(f"java.base/{name}" for name in ("java.util.concurrent.atomic", "jdk.internal.misc", "jdk.internal.ref")),
    *("java.base/sun.nio.ch", "java.rmi/sun.rmi.registry", "jdk.management/com.sun.management.internal"),
]
_LOGGING = """<configuration>
<appender name="out" class="ch.qos.logback.core.ConsoleAppender">
<encoder><pattern>%p %m%n</pattern></encoder></appender>
<root level="WARN"><appender-ref ref="out"/></root>
</configuration>"""


class Cassandra(Server):
    """It acknowledges a write only once its log has it. `more` adds to cassandra.yaml."""

    scheme = "cassandra"
    ports_needed = 2

    def __init__(self, folder, heap="1g", **more):
        super().__init__(folder)
        self._heap, self._more = heap, more

    def command(self):
        seeds = [{"seeds": f"{HOST}:{self.ports[1]}"}]
        settings = {
            "partitioner": "org.apache.cassandra.dht.Murmur3Partitioner",
            "endpoint_snitch": "SimpleSnitch",
            "seed_provider": [{"class_name": "org.apache.cassandra.locator.SimpleSeedProvider", "parameters": seeds}],
            "listen_address": HOST,
            "rpc_address": HOST,
            "native_transport_port": self.port,
            "storage_port": self.ports[1],
            "commitlog_sync": "batch",
            "auto_snapshot": False,
            "write_request_timeout": "10s",
        }
        (self.folder / "cassandra.yaml").write_text(json.dumps(settings | self._more))
        (self.folder / "logback.xml").write_text(_LOGGING)
        jars = from_maven("org.apache.cassandra:cassandra-all:5.0.6")
        properties = {
            "cassandra-foreground": "yes",
            "cassandra.config": (self.folder / "cassandra.yaml").as_uri(),
            "cassandra.storagedir": self.folder,
            "logback.configurationFile": self.folder / "logback.xml",
            # A lone node has nobody to wait for.
            "cassandra.skip_wait_for_gossip_to_settle": 0,
            "cassandra.ring_delay_ms": 0,
            "cassandra.superuser_setup_delay_ms": 0,
        }
        options = [f"-javaagent:{next(jars.glob('jamm-*.jar'))}", *(f"-D{n}={v}" for n, v in properties.items())]
        return java(jars, self._heap, *options, "org.apache.cassandra.service.CassandraDaemon", opens=_OPENS)
