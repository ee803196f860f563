package drivertest

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"syscall"
)

const carbonSettings = `[cache]
STORAGE_DIR = %[1]s
LOCAL_DATA_DIR = %[1]s/whisper
CONF_DIR = %[1]s
LOG_DIR = %[1]s
PID_DIR = %[1]s
USER =
LINE_RECEIVER_INTERFACE = 127.0.0.1
LINE_RECEIVER_PORT = %[2]d
PICKLE_RECEIVER_PORT = 0
CACHE_QUERY_INTERFACE = 127.0.0.1
CACHE_QUERY_PORT = 0
ENABLE_TAGS = False
MAX_CREATES_PER_MINUTE = inf
MAX_UPDATES_PER_SECOND = inf
CARBON_METRIC_INTERVAL = 0
`

// Carbon is Graphite's listener. It keeps a point a second, under whisper in its folder.
var Carbon = &Kind{
	Name: "carbon", stopSignal: syscall.SIGKILL,
	command: func(s *Server) (*exec.Cmd, error) {
		if err := errors.Join(os.WriteFile(s.Dir+"/carbon.conf", fmt.Appendf(nil, carbonSettings, s.Dir, s.Port), 0o600),
			os.WriteFile(s.Dir+"/storage-schemas.conf", []byte("[all]\npattern = .*\nretentions = 1s:10m\n"), 0o600)); err != nil {
			return nil, err
		}
		return s.program(false, "carbon-cache", "--config="+s.Dir+"/carbon.conf", "--nodaemon", "start")
	},
}
