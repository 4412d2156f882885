//go:build unix

package imap

import (
	"cmp"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	goimap "github.com/emersion/go-imap/v2"
	"github.com/emersion/go-imap/v2/imapclient"
	"github.com/stretchr/testify/require"
)

const testPassword = "secret"

// dovecot is a real IMAP server on loopback, where any user name logs in.
type dovecot struct {
	t                  *testing.T
	program, dir       string
	plainPort, tlsPort int
	process            *exec.Cmd
}

const dovecotConfig = `
base_dir = %[1]s/run
state_dir = %[1]s/run
log_path = %[1]s/log
protocols = imap
listen = 127.0.0.1
ssl_cert = <%[1]s/cert.pem
ssl_key = <%[1]s/key.pem
mail_location = maildir:~/Maildir
default_login_user = %[2]s
default_internal_user = %[2]s
default_internal_group = %[3]s
first_valid_uid = 1
auth_failure_delay = 0
passdb {
  driver = static
  args = password=` + testPassword + `
}
userdb {
  driver = static
  args = uid=%[2]s gid=%[3]s home=%[1]s/mail/%%u
}
service anvil {
  chroot =
  unix_listener anvil-auth-penalty {
    mode = 0
  }
}
service imap-login {
  chroot =
  inet_listener imap {
    port = %[4]d
  }
  inet_listener imaps {
    port = %[5]d
  }
}
%[6]s
`

func startDovecot(t *testing.T, extraConfig string) *dovecot {
	t.Helper()
	onPath, _ := exec.LookPath("dovecot")
	inSbin, _ := exec.LookPath("/usr/sbin/dovecot")
	d := &dovecot{t: t, program: cmp.Or(onPath, inSbin), plainPort: freePort(t), tlsPort: freePort(t)}
	if d.program == "" {
		t.Skip("Dovecot is not installed (on Debian: apt-get install dovecot-imapd)")
	}

	// Dovecot will not handle mail as root.
	owner, err := user.Current()
	if os.Getuid() == 0 {
		owner, err = user.Lookup("nobody")
	}
	require.NoError(t, err)
	group, err := user.LookupGroupId(owner.Gid)
	require.NoError(t, err)

	// t.TempDir is closed to other users, and too long for a socket's path.
	d.dir, err = os.MkdirTemp("", "dovecot")
	require.NoError(t, err)
	t.Cleanup(func() { os.RemoveAll(d.dir) })
	mailDir := filepath.Join(d.dir, "mail")
	require.NoError(t, os.Mkdir(mailDir, 0o700))
	require.NoError(t, os.Chmod(mailDir, 0o777))
	require.NoError(t, os.Chmod(d.dir, 0o755))
	d.writeCertificate()
	d.write("dovecot.conf", fmt.Appendf(nil, dovecotConfig, d.dir, owner.Username, group.Name, d.plainPort, d.tlsPort, extraConfig))

	d.start()
	t.Cleanup(func() {
		d.stop()
		if t.Failed() {
			log, _ := os.ReadFile(filepath.Join(d.dir, "log"))
			t.Logf("Dovecot's log:\n%s", log)
		}
	})
	return d
}

func (d *dovecot) start() {
	d.process = exec.Command(d.program, "-F", "-c", filepath.Join(d.dir, "dovecot.conf"))
	d.process.Stderr = os.Stderr
	d.process.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	require.NoError(d.t, d.process.Start())
	require.Eventually(d.t, func() bool {
		conn, err := net.Dial("tcp", loopback(d.tlsPort))
		if err == nil {
			conn.Close()
		}
		return err == nil
	}, time.Minute, 20*time.Millisecond, "Dovecot does not listen")
}

// stop kills the server with its connections, as a crash would.
func (d *dovecot) stop() {
	require.NoError(d.t, syscall.Kill(-d.process.Process.Pid, syscall.SIGKILL))
	_ = d.process.Wait() // reports the kill
	os.Remove(filepath.Join(d.dir, "run", "master.pid"))
	require.Eventually(d.t, func() bool {
		listener, err := net.Listen("tcp", loopback(d.tlsPort))
		if err == nil {
			listener.Close()
		}
		return err == nil
	}, time.Minute, 20*time.Millisecond, "Dovecot still listens")
}

func (d *dovecot) write(name string, data []byte) {
	require.NoError(d.t, os.WriteFile(filepath.Join(d.dir, name), data, 0o600))
}

func (d *dovecot) writeCertificate() {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	require.NoError(d.t, err)
	template := &x509.Certificate{NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}
	template.Subject.CommonName = "test"
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	require.NoError(d.t, err)
	private, err := x509.MarshalPKCS8PrivateKey(key)
	require.NoError(d.t, err)
	d.write("cert.pem", pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}))
	d.write("key.pem", pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private}))
}

// as runs commands on a connection of its own, as another mail program would.
func (d *dovecot) as(username string, commands func(*imapclient.Client)) {
	client, err := imapclient.DialInsecure(loopback(d.plainPort), nil)
	require.NoError(d.t, err)
	defer client.Close()
	require.NoError(d.t, client.Login(username, testPassword).Wait())
	commands(client)
}

// deliver adds a message for each subject.
func (d *dovecot) deliver(username, mailbox string, subjects ...string) {
	d.as(username, func(client *imapclient.Client) {
		for _, subject := range subjects {
			raw := "Subject: " + subject + "\r\n\r\nText\r\n"
			command := client.Append(mailbox, int64(len(raw)), nil)
			_, err := command.Write([]byte(raw))
			require.NoError(d.t, err)
			require.NoError(d.t, command.Close())
			_, err = command.Wait()
			require.NoError(d.t, err)
		}
	})
}

func (d *dovecot) unseen(username string) (count int) {
	d.as(username, func(client *imapclient.Client) {
		status, err := client.Status("INBOX", &goimap.StatusOptions{NumUnseen: true}).Wait()
		require.NoError(d.t, err)
		count = int(*status.NumUnseen)
	})
	return count
}

func loopback(port int) string { return fmt.Sprintf("127.0.0.1:%d", port) }

func freePort(t *testing.T) int {
	listener, err := net.Listen("tcp", loopback(0))
	require.NoError(t, err)
	defer listener.Close()
	return listener.Addr().(*net.TCPAddr).Port
}
