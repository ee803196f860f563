package drivertest

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"

	"loadstone/drivers/cql"
)

const cassandraSettings = `cluster_name: test
num_tokens: 1
partitioner: org.apache.cassandra.dht.Murmur3Partitioner
endpoint_snitch: SimpleSnitch
listen_address: 127.0.0.1
rpc_address: 127.0.0.1
storage_port: %[2]d
native_transport_port: %[3]d
seed_provider: [{class_name: org.apache.cassandra.locator.SimpleSeedProvider, parameters: [{seeds: "127.0.0.1:%[2]d"}]}]
commitlog_sync: periodic
commitlog_sync_period: 10s
auto_snapshot: false
authenticator: PasswordAuthenticator
write_request_timeout: 20s
read_request_timeout: 20s
range_request_timeout: 20s
request_timeout: 20s
client_encryption_options:
  enabled: true
  optional: true
  ssl_context_factory: {class_name: org.apache.cassandra.security.PEMBasedSslContextFactory}
  keystore: %[1]s/node.pem
`

const cassandraLogging = `<configuration><appender name="out" class="ch.qos.logback.core.ConsoleAppender"><encoder><pattern>%level %msg%n</pattern></encoder></appender>
<root level="WARN"><appender-ref ref="out"/></root></configuration>`

// Cassandra is one node with a small heap. It asks for a password, and offers TLS.
var Cassandra = &Kind{
	Name: "cassandra", proxyOptions: "?host_lookup=false", Engine: cql.Engine, stopSignal: syscall.SIGKILL,
	url: "cassandra://cassandra:cassandra@127.0.0.1:%d/%s", adminDatabase: "system",
	createDatabase: "CREATE KEYSPACE %s WITH replication = {'class': 'SimpleStrategy', 'replication_factor': 1}",
	create: func(s *Server) error {
		if err := WriteCertificates(s.Dir); err != nil {
			return err
		}
		key, keyErr := os.ReadFile(s.Dir + "/node.key")
		certificate, certificateErr := os.ReadFile(s.Dir + "/node.crt")
		return errors.Join(keyErr, certificateErr, os.WriteFile(s.Dir+"/node.pem", append(key, certificate...), 0o600),
			os.WriteFile(s.Dir+"/logback.xml", []byte(cassandraLogging), 0o600), os.Mkdir(s.Dir+"/triggers", 0o700))
	},
	command: func(s *Server) (*exec.Cmd, error) {
		libraries := Home() + "/cassandra/lib"
		agent, _ := filepath.Glob(libraries + "/jamm-*.jar") // the pattern is valid
		if agent == nil {
			return nil, fmt.Errorf("the Cassandra server is %w; see scripts/install-servers.sh", ErrNotInstalled)
		}
		storagePort, err := FreePort()
		if err := errors.Join(err, os.WriteFile(s.Dir+"/cassandra.yaml", fmt.Appendf(nil, cassandraSettings, s.Dir, storagePort, s.Port), 0o600)); err != nil {
			return nil, err
		}
		args := []string{
			"-Xms1g", "-Xmx1g", "-XX:+UseParallelGC", "-javaagent:" + agent[0], "-Djdk.attach.allowAttachSelf=true", "-cp", libraries + "/*",
			"-Dcassandra-foreground=yes", "-Dcassandra.config=file://" + s.Dir + "/cassandra.yaml", "-Dcassandra.storagedir=" + s.Dir + "/data",
			"-Dlogback.configurationFile=" + s.Dir + "/logback.xml", "-Dcassandra.triggers_dir=" + s.Dir + "/triggers",
			"-Dcassandra.skip_wait_for_gossip_to_settle=0", "-Dcassandra.ring_delay_ms=100", "-Dcassandra.superuser_setup_delay_ms=0",
			"-Dcassandra.auth_bcrypt_gensalt_log2_rounds=4", "-Dcassandra.test.flush_local_schema_changes=false", "-Dcassandra.unsafesystem=true",
		}
		for _, inside := range []string{
			"java.base/java.io", "java.base/java.lang", "java.base/java.lang.module", "java.base/java.lang.reflect", "java.base/java.math",
			"java.base/java.net", "java.base/java.nio", "java.base/java.util", "java.base/java.util.concurrent", "java.base/java.util.concurrent.atomic",
			"java.base/jdk.internal.loader", "java.base/jdk.internal.math", "java.base/jdk.internal.misc", "java.base/jdk.internal.module",
			"java.base/jdk.internal.ref", "java.base/jdk.internal.reflect", "java.base/jdk.internal.util.jar", "java.base/sun.nio.ch",
			"java.management.rmi/com.sun.jmx.remote.internal.rmi", "java.rmi/sun.rmi.registry", "java.rmi/sun.rmi.server", "java.sql/java.sql",
			"jdk.management/com.sun.management.internal",
		} {
			args = append(args, "--add-opens="+inside+"=ALL-UNNAMED")
		}
		return s.program(false, "java", append(args, "org.apache.cassandra.service.CassandraDaemon")...)
	},
}
