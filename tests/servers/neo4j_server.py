"""Neo4j's community edition. It needs Java 17 or later, and Maven."""

from neo4j import GraphDatabase
from servers.launch import HOST, Server, from_maven, java

_MAIN = """
import java.nio.file.Path;
import org.neo4j.dbms.api.DatabaseManagementServiceBuilder;

class Main {
    public static void main(String[] arguments) throws InterruptedException {
        var folder = Path.of(arguments[0]);
        new DatabaseManagementServiceBuilder(folder).loadPropertiesFromFile(folder.resolve("neo4j.conf")).build();
        Thread.sleep(Long.MAX_VALUE);
    }
}
"""


class Neo4j(Server):
    scheme = "bolt"

    def command(self):
        settings = {
            "server.bolt.enabled": "true",
            "server.bolt.listen_address": f"{HOST}:{self.port}",
            "server.memory.pagecache.size": "128m",
            "db.tx_log.preallocate": "false",
            "db.transaction.monitor.check.interval": "200ms",
            "dbms.security.auth_enabled": "false",
            "dbms.usage_report.enabled": "false",
        }
        (self.folder / "neo4j.conf").write_text("".join(f"{name}={value}\n" for name, value in settings.items()))
        (self.folder / "Main.java").write_text(_MAIN)
        opens = ["java.base/java.nio", "java.base/java.io", "java.base/sun.nio.ch"]
        return java(from_maven("org.neo4j:neo4j:5.26.30"), "768m", "Main.java", self.folder, opens=opens)

    def is_ready(self):
        """Its first query is slow enough to be taken for a failure."""
        if not super().is_ready():
            return False
        with GraphDatabase.driver(self.url) as driver:
            return bool(driver.execute_query("MATCH (n) RETURN count(n)").records)
