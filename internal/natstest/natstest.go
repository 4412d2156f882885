// Package natstest runs real nats-server processes, with JetStream, on
// loopback. They end with the test, which is skipped where the program is
// missing. A server keeps its ports and its data across Kill and Restart.
package natstest

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

const startTimeout = time.Minute

// Server is one nats-server process. Its methods belong to the test's goroutine.
type Server struct {
	t       testing.TB
	address string
	dir     string
	process *exec.Cmd
}

// Start runs a server. Each of config is a line for its configuration file.
func Start(t testing.TB, config ...string) *Server {
	t.Helper()
	return start(t, freeAddresses(t, 1)[0], config...)
}

func start(t testing.TB, address string, config ...string) *Server {
	t.Helper()
	s := &Server{t: t, address: address, dir: t.TempDir()}
	text := fmt.Sprintf("listen: %q\nlog_file: %q\njetstream { store_dir: %q }\n%s\n",
		address, s.path("log"), s.dir, strings.Join(config, "\n"))
	if err := os.WriteFile(s.path("conf"), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Kill)
	s.Restart()
	return s
}

func (s *Server) path(extension string) string { return filepath.Join(s.dir, "server."+extension) }

// URL is where clients connect.
func (s *Server) URL() string { return "nats://" + s.address }

// Kill ends the process with no chance to save or say goodbye.
func (s *Server) Kill() {
	if s.process != nil {
		_ = s.process.Process.Kill()
		_ = s.process.Wait()
		s.process = nil
	}
}

// Restart kills the server if it runs, starts it, and waits until it listens.
func (s *Server) Restart() {
	s.t.Helper()
	s.Kill()
	process := exec.Command(program(s.t), "-c", s.path("conf"))
	if err := process.Start(); err != nil {
		s.t.Fatal(err)
	}
	s.process = process
	s.await(func() error {
		conn, err := net.Dial("tcp", s.address)
		if err != nil {
			return err
		}
		return conn.Close()
	})
}

// JetStream returns a client that reconnects until the test ends.
func (s *Server) JetStream(options ...nats.Option) jetstream.JetStream {
	s.t.Helper()
	conn, err := nats.Connect(s.URL(), append(options, nats.MaxReconnects(-1), nats.ReconnectWait(50*time.Millisecond))...)
	if err != nil {
		s.t.Fatal(err)
	}
	s.t.Cleanup(conn.Close)
	js, err := jetstream.New(conn)
	if err != nil {
		s.t.Fatal(err)
	}
	return js
}

func (s *Server) await(ready func() error) {
	s.t.Helper()
	deadline := time.Now().Add(startTimeout)
	for err := ready(); err != nil; err = ready() {
		if time.Now().After(deadline) {
			log, _ := os.ReadFile(s.path("log"))
			s.t.Fatalf("nats-server is not ready: %v\n%s", err, log)
		}
		time.Sleep(10 * time.Millisecond)
	}
}

// Cluster is three servers, named n0, n1 and n2 after their index.
type Cluster []*Server

// StartCluster runs a cluster and waits until it can place three replicas.
func StartCluster(t testing.TB) Cluster {
	t.Helper()
	const size = 3
	addresses := freeAddresses(t, 2*size)
	clients, routes := addresses[:size], addresses[size:]
	cluster := make(Cluster, size)
	for i := range cluster {
		cluster[i] = start(t, clients[i], fmt.Sprintf("server_name: n%d", i),
			fmt.Sprintf(`cluster { name: test, listen: %q, routes: ["nats://%s"] }`, routes[i], strings.Join(routes, `", "nats://`)))
	}
	js := cluster[0].JetStream()
	cluster[0].await(func() error {
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		if _, err := js.CreateStream(ctx, jetstream.StreamConfig{Name: "READY", Replicas: size}); err != nil {
			return err
		}
		return js.DeleteStream(ctx, "READY")
	})
	return cluster
}

// URLs lists the servers, with commas between them, as a client or a YAML list takes them.
func (c Cluster) URLs() string {
	urls := make([]string, len(c))
	for i, s := range c {
		urls[i] = s.URL()
	}
	return strings.Join(urls, ", ")
}

// Leader waits for a stream to have a leader that is running, and returns it.
func (c Cluster) Leader(js jetstream.JetStream, stream string) (leader *Server) {
	t := c[0].t
	t.Helper()
	c[0].await(func() error {
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		found, err := js.Stream(ctx, stream)
		if err != nil {
			return err
		}
		for i, s := range c {
			if s.process != nil && found.CachedInfo().Cluster.Leader == fmt.Sprintf("n%d", i) {
				leader = s
				return nil
			}
		}
		return fmt.Errorf("stream %s has no leader", stream)
	})
	return leader
}

func program(t testing.TB) string {
	t.Helper()
	// Debian installs it outside an ordinary user's PATH.
	for _, name := range []string{"nats-server", "/usr/sbin/nats-server"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	t.Skip("nats-server is not installed (Debian: apt-get install nats-server)")
	return ""
}

func freeAddresses(t testing.TB, n int) []string {
	t.Helper()
	addresses := make([]string, n)
	for i := range addresses {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			t.Fatal(err)
		}
		defer listener.Close() // held until all are chosen, so that they differ
		addresses[i] = listener.Addr().String()
	}
	return addresses
}
