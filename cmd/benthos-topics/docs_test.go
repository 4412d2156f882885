//go:build unix

package main

import (
	"cmp"
	"context"
	"io/fs"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
)

const root = "../.."

func pages(t *testing.T) map[string]string {
	paths, _ := filepath.Glob(root + "/docs/*.md")
	found := map[string]string{}
	for _, path := range append(paths, root+"/README.md") {
		data, err := os.ReadFile(path)
		must(t, err)
		found[path] = string(data)
	}
	return found
}

func blocks(page, language string) (found []string) {
	for _, match := range regexp.MustCompile("(?s)```"+language+"\n(.*?)```").FindAllStringSubmatch(page, -1) {
		found = append(found, match[1])
	}
	return found
}

func TestShippedConfigsAreShownAndPassLintAndTheirTests(t *testing.T) {
	t.Parallel()
	paths, _ := filepath.Glob(root + "/config/*.yaml")
	var configs []string
	for _, path := range paths {
		if !strings.HasSuffix(path, "_benthos_test.yaml") {
			configs = append(configs, "config/"+filepath.Base(path))
		}
	}
	var commands []string
	for _, page := range pages(t) {
		commands = append(commands, blocks(page, "sh")...)
	}
	for _, config := range configs {
		if !strings.Contains(strings.Join(commands, ""), "run "+config) {
			t.Errorf("no page runs %s", config)
		}
	}
	run(t, program(t, root, append([]string{"lint", "--skip-env-var-check"}, configs...)...))
	if out := run(t, program(t, root, append([]string{"test"}, configs...)...)); strings.Count(out, "succeeded") != len(configs) {
		t.Errorf("not each of %d configs has a test that passes:\n%s", len(configs), out)
	}
}

func TestConfigsInTheDocsPassLint(t *testing.T) {
	linter := schema().NewStreamConfigLinter().SetSkipEnvVarCheck(true)
	for path, page := range pages(t) {
		for _, config := range blocks(page, "yaml") {
			if isProcessorList(config) {
				config = onTheSample(config)
			}
			if lints, err := linter.LintYAML([]byte(config)); err != nil || len(lints) > 0 {
				t.Errorf("%s: %v %v in\n%s", path, lints, err, config)
			}
		}
	}
}

func isProcessorList(config string) bool { return strings.HasPrefix(config, "- ") }

// onTheSample makes a pipeline of some processors, which prints the status of each sample ticket, or its error.
func onTheSample(processors string) string {
	return "input: {file: {paths: [config/sample/tickets.jsonl], scanner: {records: {}}}}\npipeline:\n  processors:\n    " +
		strings.ReplaceAll(processors, "\n", "\n    ") + "- mapping: root = error().or(@topic_status)\n"
}

func TestProcessorsInTheDocsTagTheSample(t *testing.T) {
	t.Parallel()
	const script = `[ "$(benthos-topics run c.yaml | grep -cxE 'new|joined')" = 300 ]`
	for path, page := range pages(t) {
		for _, config := range blocks(page, "yaml") {
			if isProcessorList(config) {
				t.Run(filepath.Base(path), func(t *testing.T) {
					runScript(t, script, map[string]string{"c.yaml": onTheSample(config)}, "")
				})
			}
		}
	}
}

func TestLinksInTheDocsLeadSomewhere(t *testing.T) {
	for path, page := range pages(t) {
		for _, link := range regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`).FindAllStringSubmatch(page, -1) {
			target := filepath.Join(filepath.Dir(path), cmp.Or(link[1], filepath.Base(path)))
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s: %v", path, err)
			} else if link[2] != "" && !slices.Contains(anchors(t, target), link[2]) {
				t.Errorf("%s: %s has no heading %q", path, target, link[2])
			}
		}
	}
}

// anchors returns the names that GitHub gives to a page's headings.
func anchors(t *testing.T, path string) (names []string) {
	page, err := os.ReadFile(path)
	must(t, err)
	punctuation := regexp.MustCompile(`[^\pL\pN _-]`)
	for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)`).FindAllStringSubmatch(string(page), -1) {
		names = append(names, strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(heading[1]), ""), " ", "-"))
	}
	return names
}

// prelude sets up the shell that a page's commands run in. A command that ends in & is given time
// to start by curl's retries, and so is demo, which never ends. Of go commands, those that run the
// program do; those that would run tests or benchmarks from inside this test have their packages
// and their names checked.
const prelude = `
set -euo pipefail
curl() { command curl --silent --show-error --retry 120 --retry-delay 1 --retry-connrefused "$@"; }
benthos-topics() {
  if [ "$1" != demo ]; then "$PROGRAM" "$@"; return; fi
  "$PROGRAM" "$@" --port 4197 &
  curl --fail http://127.0.0.1:4197/api/topics
}
go() (
  if [ "$1 $2" = "run ./cmd/benthos-topics" ]; then shift 2; benthos-topics "$@"; return; fi
  cd "$ROOT"
  dirs=() last=
  for arg; do
    case $last,$arg in
      *,./*) command go list "$arg"; dirs+=("${arg%...}") ;;
      -run,[A-Z]* | -bench,[A-Z]*) grep -rE "^func (Test|Benchmark).*$arg" --include '*_test.go' "${dirs[@]}" ;;
    esac
    last=$arg
  done
)
`

var loopbackPort = regexp.MustCompile(`127\.0\.0\.1:(?:\$\{\w+:)?(\d{4,5})\b`)

func TestCommandsInTheDocsRun(t *testing.T) {
	t.Parallel()
	webhook := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	defer webhook.Close()
	for path, page := range pages(t) {
		script := strings.Join(blocks(page, "sh"), "")
		if script == "" {
			continue
		}
		t.Run(filepath.Base(path), func(t *testing.T) {
			for _, tool := range []string{"bash", "curl", "jq", "nats-server"} {
				if _, err := exec.LookPath(tool); err != nil && strings.Contains("bash "+script, tool+" ") {
					t.Skipf("%s is not installed", tool)
				}
			}
			files := map[string]string{}
			for _, config := range blocks(page, "yaml") {
				if name := regexp.MustCompile(`^# (\w+\.yaml)\n`).FindStringSubmatch(config); name != nil {
					files[name[1]] = config
				}
			}
			runScript(t, script, files, webhook.Listener.Addr().String())
		})
	}
}

// runScript runs commands beside some files and a copy of config/, with every loopback port moved to a free one.
func runScript(t *testing.T, script string, files map[string]string, webhook string) {
	dir := t.TempDir()
	files["script"] = prelude + script
	must(t, os.CopyFS(filepath.Join(dir, "config"), os.DirFS(root+"/config")))
	configs, _ := fs.Glob(os.DirFS(dir), "config/*.yaml")
	for _, name := range configs {
		data, err := os.ReadFile(filepath.Join(dir, name))
		must(t, err)
		files[name] = string(data)
	}
	moved := map[string]string{"8080": webhook}
	for _, content := range files {
		for _, match := range loopbackPort.FindAllStringSubmatch(content, -1) {
			if moved[match[1]] == "" {
				moved[match[1]] = freeAddress(t)
			}
		}
	}
	for name, content := range files {
		writeFile(t, dir, name, regexp.MustCompile(`\b\d{4,5}\b`).ReplaceAllStringFunc(content, func(number string) string {
			if _, port, err := net.SplitHostPort(moved[number]); err == nil {
				return port
			}
			return number
		}))
	}

	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
	defer cancel()
	self := program(t, dir)
	repository, err := filepath.Abs(root)
	must(t, err)
	log, err := os.Create(filepath.Join(dir, "log")) // a pipe would stay open as long as the commands in the background
	must(t, err)
	defer log.Close()
	cmd := exec.CommandContext(ctx, "bash", "script")
	cmd.Dir, cmd.Env = dir, slices.Concat(self.Env, []string{"PROGRAM=" + self.Path, "ROOT=" + repository})
	cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = log, log, &syscall.SysProcAttr{Setpgid: true}
	err = cmd.Run()
	_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) // there may be none left
	if err != nil {
		printed, _ := os.ReadFile(log.Name())
		t.Errorf("%v\n%s", err, printed[max(0, len(printed)-3000):])
	}
}
