package plugin

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"

	"github.com/redpanda-data/benthos/v4/public/service"

	"github.com/benthos-topics/benthos-topics/internal/admin"
	"github.com/benthos-topics/benthos-topics/internal/dashboard"
	"github.com/benthos-topics/benthos-topics/internal/model"
)

const (
	fieldAdmin        = "admin"
	fieldAdminAddress = "address"
	fieldAdminToken   = "token"
)

func adminField() *service.ConfigField {
	return service.NewObjectField(fieldAdmin,
		service.NewStringField(fieldAdminAddress).
			Description("The host and port to listen on. With `\"\"` nothing listens.").
			Example("127.0.0.1:4197").Default(""),
		service.NewStringField(fieldAdminToken).
			Description("What callers must send as `Authorization: Bearer TOKEN`. Any address but loopback needs one. "+
				"The server speaks plain HTTP, so across a network put TLS in front of it.").
			Example("${BENTHOS_TOPICS_TOKEN}").Secret().Default(""),
	).
		Description("Serves the dashboard, and the HTTP API that reads and edits the model. A model has one server: that of the last processor built which gives an address.").
		LintRule(fmt.Sprintf(`
let address = this.address.or("").string()
let token = this.token.or("").string()
root = match {
  $address == "" => [],
  !$address.re_match(%q) => ["admin.address is %%q; %s".format($address)],
  $token == "" && !$address.re_match(%q) => ["admin.address is %%q; %s".format($address)],
  !$token.re_match(%q) => [%q],
}`, admin.AddressPattern, admin.AddressRule, admin.LoopbackPattern, admin.LoopbackRule, admin.TokenPattern, admin.TokenRule)).
		Optional()
}

// serveAdmin starts the server that conf asks for, if any.
func serveAdmin(conf *service.ParsedConfig, l *lease[*model.Model]) error {
	var c admin.Config
	err := errors.Join(
		optional(conf.FieldString, conf, &c.Address, fieldAdmin, fieldAdminAddress),
		optional(conf.FieldString, conf, &c.Token, fieldAdmin, fieldAdminToken),
	)
	if err == nil && c.Address != "" {
		err = c.Check() // before a running server is stopped to make way
	}
	if err != nil || c.Address == "" || isolated.Load() {
		return err
	}

	return l.serve(fieldAdmin, func() (io.Closer, error) {
		server, err := admin.Listen(c, l.value)
		if err == nil {
			l.log.Infof("Topic dashboard and API at %s", server.URL())
		}
		return server, err
	})
}

// Report returns, as one HTML file, the dashboard of a model that an open topic_graph processor
// of these resources holds. The model is given by its `name` and `state_dir`, and has no partitions.
func Report(res *service.Resources, name, stateDir string) (page []byte, err error) {
	h := home{name: name}
	if stateDir != "" {
		if h.dir, err = filepath.Abs(filepath.Join(stateDir, name)); err != nil {
			return nil, err
		}
	}
	l, err := leaseAt(h, res, func(string) (*model.Model, error) { return nil, fmt.Errorf("no model named %q is open", name) })
	if err != nil {
		return nil, err
	}
	defer l.Close()
	return dashboard.Report(l.value, "")
}
