package admin

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/benthos-topics/benthos-topics/internal/model"
)

// The rules of a [Config], as regular expressions that a linter can share, each with its wording.
const (
	AddressPattern = `^(\[[^\]]+\]|[^:/\s]*):([0-9]{1,4}|[0-5][0-9]{4}|6[0-4][0-9]{3}|65[0-4][0-9]{2}|655[0-2][0-9]|6553[0-5])$`
	AddressRule    = "it must be a host and a port, such as 127.0.0.1:4197"

	LoopbackPattern = `^((?i:localhost)|127(\.[0-9]{1,3}){3}|\[::1\])(:[0-9]+)?$`
	LoopbackRule    = "other machines can reach it, so set admin.token, or listen on 127.0.0.1"

	TokenPattern = `^[!-~]*$`
	TokenRule    = "admin.token must be printable ASCII without spaces or line breaks"
)

var loopback = regexp.MustCompile(LoopbackPattern)

// A Config says where a server listens and whom it serves.
type Config struct {
	Address string
	Token   string // if not "", every call of the API must bear it
}

// Check returns an error that names the bad setting and what is allowed.
func (c Config) Check() error {
	switch {
	case !regexp.MustCompile(AddressPattern).MatchString(c.Address):
		return fmt.Errorf("admin.address is %q; %s", c.Address, AddressRule)
	case c.Token == "" && !loopback.MatchString(c.Address):
		return fmt.Errorf("admin.address is %q; %s", c.Address, LoopbackRule)
	case !regexp.MustCompile(TokenPattern).MatchString(c.Token):
		return errors.New(TokenRule)
	}
	return nil
}

// A Server serves one model.
type Server struct {
	http    http.Server
	address net.Addr
	served  chan error

	inUse  sync.RWMutex // held for reading by each request
	closed bool
}

// Listen starts a server.
func Listen(c Config, m *model.Model) (*Server, error) {
	if err := c.Check(); err != nil {
		return nil, err
	}
	listener, err := net.Listen("tcp", c.Address)
	if err != nil {
		return nil, fmt.Errorf("admin.address is %q: %w", c.Address, err)
	}
	local := listener.Addr().(*net.TCPAddr).IP.IsLoopback()
	if !local && c.Token == "" { // the hosts file can point "localhost" anywhere
		return nil, errors.Join(fmt.Errorf("admin.address is %v; %s", listener.Addr(), LoopbackRule), listener.Close())
	}

	mux := http.NewServeMux()
	mux.Handle("GET /{$}", endpoint(livePage)) // it holds no data, and asks for the token
	mux.Handle("/api/", requireToken(c.Token, newAPI(m)))
	var handler http.Handler = mux
	if local {
		handler = refuseForeigners(handler)
	}
	s := &Server{address: listener.Addr(), served: make(chan error, 1)}
	s.http = http.Server{
		Handler: s.whileOpen(handler), MaxHeaderBytes: 64 << 10,
		ReadHeaderTimeout: 10 * time.Second, ReadTimeout: 30 * time.Second, IdleTimeout: time.Minute,
		WriteTimeout: longestCall,
	}
	go func() { s.served <- s.http.Serve(listener) }()
	return s, nil
}

// longestCall leaves time for erasing, which rewrites all stored state.
const longestCall = 5 * time.Minute

// URL returns where the server listens.
func (s *Server) URL() string { return "http://" + s.address.String() }

// Close stops the server, and returns when no request is using the model.
func (s *Server) Close() error {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	var err error
	if s.http.Shutdown(ctx) != nil { // a slow client does not hold up the final save
		err = s.http.Close()
	}
	s.inUse.Lock()
	defer s.inUse.Unlock()
	if !s.closed {
		if cause := <-s.served; !errors.Is(cause, http.ErrServerClosed) {
			err = errors.Join(err, cause)
		}
	}
	s.closed = true
	return err
}

func (s *Server) whileOpen(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", "no-store")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("X-Frame-Options", "DENY")
		s.inUse.RLock()
		defer s.inUse.RUnlock()
		if s.closed {
			fail(w, http.StatusServiceUnavailable, "the pipeline is stopping")
			return
		}
		next.ServeHTTP(w, r)
	})
}

// refuseForeigners keeps web pages from using a browser on this machine to reach the server. Such a
// page gives itself away by its Origin or, if its name has been pointed at loopback, by the Host.
func refuseForeigners(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		origin := r.Header.Get("Origin")
		switch from, err := url.Parse(origin); {
		case !loopback.MatchString(r.Host):
			fail(w, http.StatusForbidden, fmt.Sprintf("Host is %q; a server on loopback answers only to localhost or a loopback address", r.Host))
		case origin != "" && (err != nil || from.Host != r.Host):
			fail(w, http.StatusForbidden, fmt.Sprintf("Origin is %q; a server on loopback answers only its own pages", origin))
		default:
			next.ServeHTTP(w, r)
		}
	})
}

func requireToken(token string, next http.Handler) http.Handler {
	if token == "" {
		return next
	}
	want := sha256.Sum256([]byte(token)) // hashes are compared, so that time does not tell the length
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		scheme, given, _ := strings.Cut(r.Header.Get("Authorization"), " ")
		if got := sha256.Sum256([]byte(given)); !strings.EqualFold(scheme, "Bearer") || subtle.ConstantTimeCompare(got[:], want[:]) != 1 {
			w.Header().Set("WWW-Authenticate", "Bearer")
			fail(w, http.StatusUnauthorized, ErrToken.Error())
			return
		}
		next.ServeHTTP(w, r)
	})
}
