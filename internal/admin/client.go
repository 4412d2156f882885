package admin

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	"github.com/benthos-topics/benthos-topics/internal/model"
)

// ErrToken says that a server did not accept the caller.
var ErrToken = errors.New("the token is missing or wrong")

// A Client calls the API.
type Client struct {
	Partition string // that calls are about

	base  *url.URL
	token string
	http  *http.Client
}

// Remote returns a client of the server at an address, which is a host and port or a URL.
func Remote(address, token string) (*Client, error) {
	target := address
	if !strings.Contains(target, "://") {
		target = "http://" + target
	}
	base, err := url.Parse(target)
	if err != nil || base.Host == "" {
		return nil, fmt.Errorf("the address is %q; %s, or a URL", address, AddressRule)
	}
	// A redirect would turn an edit into a read, and seem to succeed.
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &Client{base: base, token: token, http: &http.Client{Timeout: longestCall, CheckRedirect: stay}}, nil
}

// Local returns a client of a model in this process. It opens no port.
func Local(m *model.Model) *Client {
	return &Client{base: &url.URL{Path: "/"}, http: &http.Client{Transport: inProcess{newAPI(m)}}}
}

// Call sends body, unless it is nil, to a path under /api/, and returns the answer.
func (c *Client) Call(ctx context.Context, method, path string, body any) ([]byte, error) {
	var content bytes.Buffer
	if body != nil {
		if err := json.NewEncoder(&content).Encode(body); err != nil {
			return nil, err
		}
	}
	target := c.base.JoinPath("api", path)
	if c.Partition != "" {
		target.RawQuery = url.Values{"partition": {c.Partition}}.Encode()
	}
	request, err := http.NewRequestWithContext(ctx, method, target.String(), &content)
	if err != nil {
		return nil, err
	}
	if c.token != "" {
		request.Header.Set("Authorization", "Bearer "+c.token)
	}
	response, err := c.http.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	var f failure
	switch {
	case err != nil || response.StatusCode == http.StatusOK:
		return answer, err
	case response.StatusCode == http.StatusUnauthorized:
		return nil, ErrToken
	case json.Unmarshal(answer, &f) != nil || f.Error == "":
		return nil, fmt.Errorf("%s answered %s; is that the admin.address of a topic_graph?", target.Redacted(), response.Status)
	}
	return nil, errors.New(f.Error)
}

// inProcess is a transport that calls a handler.
type inProcess struct {
	handler http.Handler
}

func (t inProcess) RoundTrip(r *http.Request) (*http.Response, error) {
	w := &recorder{header: http.Header{}, status: http.StatusOK}
	t.handler.ServeHTTP(w, r.Clone(r.Context()))
	return &http.Response{StatusCode: w.status, Header: w.header, Body: io.NopCloser(w)}, nil
}

type recorder struct {
	bytes.Buffer
	header http.Header
	status int
}

func (w *recorder) Header() http.Header    { return w.header }
func (w *recorder) WriteHeader(status int) { w.status = status }
