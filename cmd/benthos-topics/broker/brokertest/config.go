package brokertest

import (
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/redpanda-data/benthos/v4/public/service"
)

// Refused checks that lint and start-up both refuse a config, and say why.
func Refused(t *testing.T, config, why string) {
	t.Helper()
	if err := service.NewStreamBuilder().SetYAML(config); err == nil || !strings.Contains(err.Error(), why) {
		t.Errorf("lint of %s\ngave %v, want %s", config, err, why)
	}
	builder := service.NewStreamBuilder()
	builder.DisableLinting()
	Must(t, builder.SetYAML(config))
	builder.SetLogger(slog.New(slog.DiscardHandler))
	stream, err := builder.Build()
	if err == nil {
		ctx, cancel := context.WithTimeout(t.Context(), Patience)
		defer cancel()
		err = stream.Run(ctx)
	}
	if err == nil || !strings.Contains(err.Error(), why) {
		t.Errorf("start-up of %s\ngave %v, want %s", config, err, why)
	}
}

// Certificate writes a self-signed certificate for 127.0.0.1, good for a
// server and a client, and returns its file and its key's.
func Certificate(t testing.TB) (certFile, keyFile string) {
	t.Helper()
	public, private, err := ed25519.GenerateKey(nil)
	Must(t, err)
	template := &x509.Certificate{IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, NotAfter: time.Now().Add(time.Hour)}
	cert, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	Must(t, err)
	key, err := x509.MarshalPKCS8PrivateKey(private)
	Must(t, err)
	save := func(kind string, der []byte) string {
		path := filepath.Join(t.TempDir(), "tls.pem")
		Must(t, os.WriteFile(path, pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}), 0o600))
		return path
	}
	return save("CERTIFICATE", cert), save("PRIVATE KEY", key)
}

// MutualTLS returns the tls field that trusts and presents a Certificate.
func MutualTLS(certFile, keyFile string) string {
	return fmt.Sprintf("tls: {enabled: true, root_cas_file: %q, client_certs: [{cert_file: %[1]q, key_file: %q}]}", certFile, keyFile)
}
