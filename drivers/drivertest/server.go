// Package drivertest starts real servers on loopback, and holds the suite that every driver passes.
package drivertest

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"sync/atomic"
	"syscall"
	"time"

	"loadstone/drivers"
)

// Kind is a way to run one program as a server.
type Kind struct {
	Name string
	// Engine is nil for a server that is not a database.
	Engine *drivers.Engine
	// create makes the data folder, and command returns what to run.
	create  func(*Server) error
	command func(*Server) (*exec.Cmd, error)
	// url is a pattern for the port and the database, of which adminDatabase always exists.
	url, adminDatabase string
	createDatabase     string
	proxyOptions       string
	stopSignal         syscall.Signal
}

// Server is one that this process started.
type Server struct {
	*Kind
	Dir  string
	Port int
	// Args are added to the server's command line.
	Args []string

	process   *exec.Cmd
	exited    chan struct{}
	databases atomic.Int64
}

// ErrNotInstalled is wrapped by the error for a program that is not on this machine.
var ErrNotInstalled = errors.New("not installed")

// Home is where scripts/install-servers.sh puts what is not a system package.
func Home() string {
	if home := os.Getenv("LOADSTONE_SERVERS"); home != "" {
		return home
	} else if os.Geteuid() == 0 {
		return "/opt/loadstone-servers"
	}
	return filepath.Join(os.Getenv("HOME"), ".cache/loadstone/servers")
}

// Find returns the path of a program.
func Find(program string) (string, error) {
	for _, folder := range []string{Home() + "/*/bin", "/usr/lib/postgresql/*/bin"} {
		if found, _ := filepath.Glob(filepath.Join(folder, program)); found != nil { // the pattern is valid
			return found[len(found)-1], nil
		}
	}
	for _, name := range []string{program, "/usr/sbin/" + program} {
		if found, err := exec.LookPath(name); err == nil {
			return found, nil
		}
	}
	return "", fmt.Errorf("%s is %w; see scripts/install-servers.sh", program, ErrNotInstalled)
}

// FreePort returns a loopback port that nothing listens on.
func FreePort() (int, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return 0, err
	}
	return listener.Addr().(*net.TCPAddr).Port, listener.Close()
}

// Start makes a new server and waits until it answers.
func (k *Kind) Start(args ...string) (s *Server, err error) {
	s = &Server{Kind: k, Args: args}
	if s.Dir, err = os.MkdirTemp("", "loadstone-"+k.Name); err != nil {
		return nil, err
	}
	// Another process can take a free port before the server does.
	for attempt := 0; attempt == 0 || attempt < 3 && errors.Is(err, errExited); attempt++ {
		if s.Port, err = FreePort(); err == nil && attempt == 0 && k.create != nil {
			err = k.create(s)
		}
		if err == nil {
			err = s.Restart()
		}
	}
	if err != nil {
		s.Stop()
		return nil, fmt.Errorf("cannot start %s: %w", k.Name, err)
	}
	return s, nil
}

var errExited = errors.New("it exited")

// Restart runs a server again after Kill.
func (s *Server) Restart() (err error) {
	if s.process, err = s.command(s); err != nil {
		return err
	}
	log, err := os.Create(s.Dir + "/output.log")
	if err != nil {
		return err
	}
	defer func() { _ = log.Close() }()
	if s.process.Stdout, s.process.Stderr = log, log; s.process.SysProcAttr == nil {
		s.process.SysProcAttr = &syscall.SysProcAttr{}
	}
	s.process.SysProcAttr.Setpgid = true
	endWithParent(s.process.SysProcAttr)
	if err := s.process.Start(); err != nil {
		return err
	}
	s.exited = make(chan struct{})
	go func(process *exec.Cmd, exited chan struct{}) {
		_ = process.Wait() // its log says more than its status
		close(exited)
	}(s.process, s.exited)
	for deadline := time.Now().Add(3 * time.Minute); ; {
		if err = s.ping(); err == nil || time.Now().After(deadline) {
			return err
		}
		select {
		case <-s.exited:
			output, _ := os.ReadFile(log.Name())
			return fmt.Errorf("%w: %s", errExited, output[max(len(output)-3000, 0):])
		case <-time.After(100 * time.Millisecond):
		}
	}
}

// Address is the server's host and port.
func (s *Server) Address() string { return net.JoinHostPort("127.0.0.1", strconv.Itoa(s.Port)) }

func (s *Server) ping() error {
	if s.Engine != nil {
		return s.Admin()
	}
	conn, err := net.Dial("tcp", s.Address())
	if err != nil {
		return err
	}
	return conn.Close()
}

// Admin runs statements as the server's administrator.
func (s *Server) Admin(statements ...string) error {
	conn, err := Connect(s.Engine, s.URL(s.adminDatabase), drivers.Session{})
	if err != nil {
		return err
	}
	defer conn.Close()
	for _, statement := range statements {
		if err := drivers.Exec(conn, statement); err != nil {
			return fmt.Errorf("%s: %w", statement, err)
		}
	}
	return nil
}

// URL locates one of the server's databases.
func (s *Server) URL(database string) string { return fmt.Sprintf(s.url, s.Port, database) }

// CreateDatabase returns the URL of a new, empty database.
func (s *Server) CreateDatabase() (string, error) {
	name := fmt.Sprintf("db%d", s.databases.Add(1))
	return s.URL(name), s.Admin(fmt.Sprintf(s.createDatabase, name))
}

// Kill ends the server at once, as a crash would.
func (s *Server) Kill() {
	if s.exited != nil {
		_ = s.process.Process.Signal(s.stopSignal) // it may have gone already
		<-s.exited
	}
}

// Stop ends the server and deletes its data.
func (s *Server) Stop() {
	s.Kill()
	_ = os.RemoveAll(s.Dir)
}

// Connect opens one connection.
func Connect(engine *drivers.Engine, url string, session drivers.Session) (drivers.Conn, error) {
	parsed, err := drivers.ParseURL(url)
	if err != nil {
		return nil, err
	}
	connector, err := engine.Open(drivers.Target{URL: parsed})
	if err != nil {
		return nil, err
	}
	return connector.Connect(context.Background(), session)
}

// program returns a command that runs in the server's folder. Some servers refuse to run as root,
// so for root the command and the folder become nobody's.
func (s *Server) program(unprivileged bool, name string, args ...string) (*exec.Cmd, error) {
	path, err := Find(name)
	if err != nil {
		return nil, err
	}
	command := exec.Command(path, args...)
	if command.Dir = s.Dir; !unprivileged || os.Geteuid() != 0 {
		return command, nil
	}
	nobody, err := user.Lookup("nobody")
	if err != nil {
		return nil, err
	}
	uid, _ := strconv.Atoi(nobody.Uid) // these are numbers on Unix
	gid, _ := strconv.Atoi(nobody.Gid)
	command.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}}
	return command, filepath.WalkDir(s.Dir, func(path string, _ os.DirEntry, _ error) error {
		_ = os.Lchown(path, uid, gid) // a file may vanish meanwhile; the server reports any that matters
		return nil
	})
}

func finish(command *exec.Cmd, err error) error {
	if err != nil {
		return err
	}
	if output, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w: %s", command.Path, err, output)
	}
	return nil
}
