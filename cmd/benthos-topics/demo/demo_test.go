package demo

import (
	"bufio"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/benthos-topics/benthos-topics/internal/admin"
	"github.com/benthos-topics/benthos-topics/internal/model"
)

func TestTheDemoServesTheWholeSampleUntilStopped(t *testing.T) {
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	output, writer := io.Pipe()
	go func() { writer.CloseWithError(run(ctx, 0, 0, writer)) }()
	lines, url := bufio.NewScanner(output), ""
	for lines.Scan() && !strings.Contains(lines.Text(), "last ticket") {
		if rest, found := strings.CutPrefix(lines.Text(), "Open "); found {
			url = rest
		}
	}
	client, err := admin.Remote(url, "")
	if err != nil {
		t.Fatal(err, lines.Err())
	}
	answer, err := client.Call(ctx, http.MethodGet, "topics", nil)
	var o model.Overview
	if err != nil || json.Unmarshal(answer, &o) != nil || o.Messages != 300 || len(o.Routes) != 10 || len(o.Events) == 0 {
		t.Errorf("got %v, %.300s", err, answer)
	}
	if stop(); lines.Scan() || lines.Err() != nil {
		t.Errorf("on stopping: %q, %v", lines.Text(), lines.Err())
	}
}
