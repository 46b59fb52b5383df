package cli_test

import (
	"bufio"
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
	"unsafe"

	"github.com/slipway/slipway/internal/testing/testenv"
)

// nodesRig is the real program and a real API server. Its tests use Linux's terminals and resource counts.
type nodesRig struct {
	*testenv.Cluster
	program   string
	transport *http.Transport
}

func newNodesRig(t testing.TB) *nodesRig {
	r := &nodesRig{Cluster: testenv.StartCluster(t), program: filepath.Join(t.TempDir(), "slipway")}
	testenv.Output(t, exec.Command("go", "build", "-o", r.program, filepath.Join(testenv.Root(), "cmd", "slipway")))
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(r.CA)
	r.transport = &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}, ForceAttemptHTTP2: true}
	t.Cleanup(r.transport.CloseIdleConnections)
	return r
}

// api sends JSON to /api/v1/nodes as the administrator, and returns the answer.
func (r *nodesRig) api(t testing.TB, method, path, body string) string {
	req, _ := http.NewRequest(method, r.Server+"/api/v1/nodes"+path, strings.NewReader(body))
	req.Header.Set("Authorization", "Bearer "+r.Token)
	if method == http.MethodPatch {
		req.Header.Set("Content-Type", "application/merge-patch+json")
		req.Header.Set("Accept", "application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1")
	}
	response, err := r.transport.RoundTrip(req)
	if err != nil {
		t.Error(err)
		return ""
	}
	defer func() { _ = response.Body.Close() }()
	answer, _ := io.ReadAll(response.Body)
	if response.StatusCode >= 300 {
		t.Errorf("%s %s: %s", method, path, answer)
	}
	return string(answer)
}

// command prepares slipway nodes for the cluster edge, whose workers are given as "name: a, labels: ...".
func (r *nodesRig) command(t testing.TB, workers []string, args ...string) *exec.Cmd {
	var text strings.Builder
	text.WriteString("apiVersion: slipway/v1\nkind: Cluster\nmetadata: {name: edge}\nspec:\n  metal:\n    nodes:\n      - {name: boss, role: controller, address: boss}\n")
	for i, fields := range workers {
		fmt.Fprintf(&text, "      - {role: worker, address: host-%d, %s}\n", i, fields)
	}
	cmd := exec.Command(r.program, append(append([]string{"nodes"}, args...), "--cluster", "edge")...)
	cmd.Dir = testenv.WriteFiles(t, map[string]string{"edge.yaml": text.String()})
	cmd.Env = []string{"KUBECONFIG=" + r.Kubeconfig, "HOME=" + cmd.Dir, "NO_COLOR=1"}
	return cmd
}

// expect runs a command, and compares its status and what follows the heading on its standard output.
func (r *nodesRig) expect(t *testing.T, cmd *exec.Cmd, status int, want string) {
	t.Helper()
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, _ := cmd.Output()
	got, headed := strings.CutPrefix(string(out), "Cluster edge, context local, server "+r.Server+"\n")
	if !headed || got != want || cmd.ProcessState.ExitCode() != status || stderr.Len() > 0 {
		t.Errorf("%v: exit status %d, want %d\n%s%s\nwant:%s", cmd.Args[1:], cmd.ProcessState.ExitCode(), status, out, &stderr, want)
	}
}

// before returns the kubeconfig of a proxy that calls hook ahead of each write. A hook that returns false has answered it.
func (r *nodesRig) before(t *testing.T, hook func(http.ResponseWriter, *http.Request) bool) string {
	target, _ := url.Parse(r.Server)
	next := &httputil.ReverseProxy{Transport: r.transport, Rewrite: func(p *httputil.ProxyRequest) {
		p.SetURL(target)
		p.Out.Header.Set("Authorization", "Bearer "+r.Token)
	}}
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		if req.Method != http.MethodPatch || hook(w, req) {
			next.ServeHTTP(w, req)
		}
	}))
	t.Cleanup(proxy.Close)
	return r.KubeconfigFor(t, proxy.URL, "")
}

func TestNodesOnARealServer(t *testing.T) {
	r := newNodesRig(t)
	for _, scenario := range []struct {
		name string
		run  func(*testing.T)
	}{{"text", r.testText}, {"failures", r.testFailures}, {"terminal", r.testTerminal}, {"interrupt", r.testInterrupt}} {
		t.Run(scenario.name, func(t *testing.T) {
			r.api(t, http.MethodDelete, "", "")
			for _, name := range []string{"a", "b", "c"} {
				r.api(t, http.MethodPost, "", `{"metadata":{"name":"`+name+`","labels":{"theirs":"x"}}}`)
			}
			scenario.run(t)
		})
	}
}

func (r *nodesRig) testText(t *testing.T) {
	first := []string{"name: a, labels: {fw: 1.9, old: '', lost: 1}, annotations: {note: two words}", "name: b, taints: [{key: drain, effect: NoExecute}]", "name: c"}
	const plan = `
a
  + label fw=1.9
  + label lost=1
  + label old=
  + annotation note="two words"
b
  + taint drain:NoExecute

warning: the taint drain:NoExecute evicts the pods that do not tolerate it from b
Plan: 5 to add, 0 to change, 0 to remove, on 2 nodes; 1 unchanged.
`
	r.expect(t, r.command(t, first, "plan"), 0, plan)
	r.expect(t, r.command(t, first, "plan", "--exit-code"), 3, plan)
	r.expect(t, r.command(t, first, "apply", "--yes"), 0, plan+"\nDone: 2 nodes written; 1 unchanged.\n")
	r.expect(t, r.command(t, first, "plan", "--exit-code"), 0, "\nPlan: no changes; 3 unchanged.\n")

	r.api(t, http.MethodPatch, "/a", `{"metadata":{"labels":{"lost":"2"}}}`)
	second := []string{"name: a, labels: {fw: 1.10, theirs: x}", "name: c, labels: {theirs: mine}", "name: gone"}
	r.expect(t, r.command(t, second, "plan", "--exit-code"), 1, `
a
  ~ label fw: 1.9 -> 1.10
  . label lost (forgotten: another writer has changed or removed it)
  - label old=
  - annotation note="two words"
c
  ! label theirs: another writer set x, and the inventory wants mine
gone
  ! missing: the cluster has no Node of this name

note: what Slipway wrote stays on b, which left the inventory; --prune removes it
note: on a, another writer has set wanted values, so Slipway would never remove them; --adopt takes them over
hint: change the inventory to agree, or pass --adopt to overwrite what is in conflict
Plan: 0 to add, 1 to change, 2 to remove, 1 to forget, on 1 node; 0 unchanged; 1 in conflict (c); 1 missing (gone).
`)
	r.api(t, http.MethodPatch, "/c", `{"metadata":{"annotations":{"slipway/ledger":"{\"version\":1,\"cluster\":\"\\u001b[2Jprod\"}"}}}`)
	r.expect(t, r.command(t, second[:2], "apply", "--yes", "--adopt", "--prune"), 1, `
a
  ~ label fw: 1.9 -> 1.10
  . label lost (forgotten: another writer has changed or removed it)
  - label old=
  = label theirs=x (adopted as it is)
  - annotation note="two words"
c
  ! refused: its ledger names the cluster \x1b[2Jprod, not edge; check the context
b (no longer in the inventory)
  - taint drain:NoExecute

Plan: 0 to add, 1 to change, 3 to remove, 1 to adopt, 1 to forget, on 2 nodes; 0 unchanged; 1 refused (c).

Done: 2 nodes written; 0 unchanged.
Not done: 1 refused (c).
`)
}

func (r *nodesRig) testFailures(t *testing.T) {
	var rival sync.Once
	kubeconfig := r.before(t, func(w http.ResponseWriter, req *http.Request) bool {
		switch filepath.Base(req.URL.Path) {
		case "a":
			http.Error(w, "not today", http.StatusForbidden)
			return false
		case "b":
			rival.Do(func() { r.api(t, http.MethodPatch, "/b", `{"metadata":{"labels":{"k":"2"}}}`) })
		}
		return true
	})
	workers := []string{"name: a, labels: {k: 1}", "name: b, labels: {k: 1}", "name: c, labels: {k: 1}"}
	cmd := r.command(t, workers, "apply", "--yes", "--kubeconfig", kubeconfig)
	out, _ := cmd.Output()
	const want = `
failed: a: the server answered 403 Forbidden: not today
note: b changed after the plan was made, and was planned again
b
  ! label k: another writer set 2, and the inventory wants 1
Done: 1 node written; 0 unchanged.
Not done: 1 failed (a); 1 in conflict (b).
`
	if !strings.HasSuffix(string(out), want) || cmd.ProcessState.ExitCode() != 1 {
		t.Errorf("%v\n%s", cmd.ProcessState, out)
	}

	out, _ = r.command(t, workers[:1], "apply", "--yes", "--format", "json", "--kubeconfig", kubeconfig, "--context", "local").Output()
	var compact bytes.Buffer
	const wantJSON = `"nodes":[{"name":"boss","standing":"no-kubelet","outcome":"unchanged"},` +
		`{"name":"a","standing":"listed","changes":[{"action":"add","kind":"label","key":"k","live":"","wanted":"1"}],` +
		`"outcome":"failed","error":"the server answered 403 Forbidden: not today"},{"name":"c","standing":"unlisted","outcome":"unchanged"}]}`
	if err := json.Compact(&compact, out); err != nil || !strings.HasSuffix(compact.String(), wantJSON) ||
		!strings.HasPrefix(compact.String(), `{"cluster":"edge","context":"local","server":"http://127.0.0.1:`) {
		t.Errorf("%v\n%s", err, &compact)
	}

	cmd = r.command(t, workers, "plan", "--kubeconfig", r.KubeconfigFor(t, r.Server, "wrong"))
	if out, _ := cmd.CombinedOutput(); cmd.ProcessState.ExitCode() != 2 || !strings.Contains(string(out), "401 Unauthorized") {
		t.Errorf("%v\n%s", cmd.ProcessState, out)
	}
}

// onTerminal runs a command on a new terminal, types the answer at its question, and returns all that it showed.
func onTerminal(t *testing.T, cmd *exec.Cmd, answer string) string {
	keyboard, err := os.OpenFile("/dev/ptmx", os.O_RDWR|syscall.O_NOCTTY, 0)
	if err != nil {
		t.Skip(err)
	}
	defer func() { _ = keyboard.Close() }()
	var number uint32
	for _, request := range []uintptr{syscall.TIOCSPTLCK, syscall.TIOCGPTN} {
		if _, _, errno := syscall.Syscall(syscall.SYS_IOCTL, keyboard.Fd(), request, uintptr(unsafe.Pointer(&number))); errno != 0 {
			t.Fatal(errno)
		}
	}
	terminal, err := os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|syscall.O_NOCTTY, 0)
	if err != nil {
		t.Fatal(err)
	}
	cmd.Stdin = terminal
	cmd.Stdout = terminal
	cmd.Stderr = terminal
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	_ = terminal.Close()
	defer time.AfterFunc(time.Minute, func() { _ = cmd.Process.Kill() }).Stop()
	screen := bufio.NewReader(keyboard)
	question, _ := screen.ReadString(']')
	_, _ = keyboard.WriteString(answer)
	rest, _ := io.ReadAll(screen) // It ends in an error once the program has gone.
	_ = cmd.Wait()
	return question + string(rest)
}

func (r *nodesRig) testTerminal(t *testing.T) {
	workers := []string{"name: a, labels: {asked: 1}"}
	for _, c := range []struct {
		answer, want string
		status       int
	}{{"\n", "Nothing was written.", 1}, {"\x03", "Nothing was written.", 1}, {"\x04", "Nothing was written.", 1}, {"y\n", "Writing: 1 of 1 node", 0}} {
		cmd := r.command(t, workers, "apply")
		shown := onTerminal(t, cmd, c.answer)
		written := strings.Contains(r.api(t, http.MethodGet, "/a", ""), "asked")
		if !strings.Contains(shown, "+ label asked=1") || !strings.Contains(shown, "Apply this to local? [y/N]") || !strings.Contains(shown, c.want) ||
			cmd.ProcessState.ExitCode() != c.status || written != (c.status == 0) {
			t.Errorf("after %q: %v, written: %v\n%s", c.answer, cmd.ProcessState, written, shown)
		}
	}
}

func (r *nodesRig) testInterrupt(t *testing.T) {
	var workers []string
	for i := range 40 {
		r.api(t, http.MethodPost, "", fmt.Sprintf(`{"metadata":{"name":"n%d"}}`, i))
		workers = append(workers, fmt.Sprintf("name: n%d, labels: {interrupted: 1}", i))
	}
	writing := make(chan struct{}, len(workers))
	signalled := make(chan struct{})
	cmd := r.command(t, workers, "apply", "--yes", "--kubeconfig", r.before(t, func(http.ResponseWriter, *http.Request) bool {
		writing <- struct{}{}
		<-signalled
		return true
	}))
	var out bytes.Buffer
	cmd.Stdout = &out
	cmd.Stderr = &out
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	deadline, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	for range 16 {
		select {
		case <-writing:
		case <-deadline.Done():
		}
	}
	_ = cmd.Process.Signal(os.Interrupt)
	time.Sleep(500 * time.Millisecond)
	close(signalled)
	_ = cmd.Wait()
	written := strings.Count(r.api(t, http.MethodGet, "", ""), `"labels":{"interrupted"`)
	if !strings.Contains(out.String(), "stopped: interrupt signal received\nDone: 16 nodes written; 0 unchanged.\nNot done: 24 skipped (n16, ") ||
		written != 16 || cmd.ProcessState.ExitCode() != 1 {
		t.Errorf("%v, with %d Nodes written\n%s", cmd.ProcessState, written, &out)
	}
}
