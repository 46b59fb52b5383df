package testenv

import (
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"k8s.io/client-go/util/cert"
)

const startTimeout = 3 * time.Minute

// Cluster is a real etcd and kube-apiserver on 127.0.0.1, with no kubelet and
// no controllers. It ends with the test.
type Cluster struct {
	// Kubeconfig is the path of an administrator's kubeconfig, whose context is "local".
	Kubeconfig string
	// Server is the API server's URL, and CA its certificate in PEM.
	Server string
	CA     []byte
	// Token is the administrator's. UserToken is that of "user", who may do nothing until RBAC allows it.
	Token, UserToken string

	dir    string
	client *http.Client
}

// StartCluster starts an empty cluster. The flags go to kube-apiserver.
func StartCluster(t testing.TB, flags ...string) *Cluster {
	t.Helper()
	Program(t, "etcd")
	Program(t, "kube-apiserver")
	c := &Cluster{dir: t.TempDir(), Token: rand.Text(), UserToken: rand.Text()}
	ca, key, err := cert.GenerateSelfSignedCertKey("127.0.0.1", nil, nil)
	must(t, err)
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(ca)
	c.CA = ca
	c.client = &http.Client{Timeout: 5 * time.Second, Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}}}
	certFile := c.write(t, "tls.crt", string(ca))
	keyFile := c.write(t, "tls.key", string(key))
	tokens := c.write(t, "tokens.csv", c.Token+",admin,admin,system:masters\n"+c.UserToken+",user,user\n")

	etcd := "http://127.0.0.1:" + c.serve(t, "etcd", "http://127.0.0.1:%s/health", func(port string) []string {
		client := "http://127.0.0.1:" + port
		peer := "http://127.0.0.1:" + freePort(t)
		return []string{"--data-dir=" + t.TempDir(), "--listen-client-urls=" + client, "--advertise-client-urls=" + client,
			"--listen-peer-urls=" + peer, "--initial-advertise-peer-urls=" + peer, "--initial-cluster=default=" + peer}
	})
	c.Server = "https://127.0.0.1:" + c.serve(t, "kube-apiserver", "https://127.0.0.1:%s/readyz", func(port string) []string {
		return append([]string{"--etcd-servers=" + etcd, "--bind-address=127.0.0.1", "--advertise-address=127.0.0.1",
			"--secure-port=" + port, "--endpoint-reconciler-type=none", "--tls-cert-file=" + certFile,
			"--tls-private-key-file=" + keyFile, "--token-auth-file=" + tokens, "--authorization-mode=RBAC",
			"--service-account-issuer=https://127.0.0.1:" + port, "--service-account-key-file=" + keyFile,
			"--service-account-signing-key-file=" + keyFile, "--service-cluster-ip-range=10.0.0.0/16",
			"--disable-admission-plugins=ServiceAccount", "--allow-privileged=true"}, flags...)
	})
	if !c.await(c.Server+"/api/v1/namespaces/default", nil) {
		t.Fatal("the namespace default did not appear")
	}
	c.Kubeconfig = c.KubeconfigFor(t, c.Server, c.Token)
	return c
}

// StartScheduler adds a real kube-scheduler.
func (c *Cluster) StartScheduler(t testing.TB) {
	t.Helper()
	c.serve(t, "kube-scheduler", "https://127.0.0.1:%s/readyz", func(port string) []string {
		return []string{"--kubeconfig=" + c.Kubeconfig, "--leader-elect=false", "--bind-address=127.0.0.1", "--secure-port=" + port,
			"--tls-cert-file=" + filepath.Join(c.dir, "tls.crt"), "--tls-private-key-file=" + filepath.Join(c.dir, "tls.key"),
			"--kube-api-qps=1000", "--kube-api-burst=1000"}
	})
}

// KubeconfigFor writes a kubeconfig for another token, or for a proxy before the server.
func (c *Cluster) KubeconfigFor(t testing.TB, server, token string) string {
	t.Helper()
	return c.write(t, "kubeconfig-"+rand.Text(), fmt.Sprintf(`apiVersion: v1
kind: Config
current-context: local
clusters: [{name: local, cluster: {server: %q, certificate-authority-data: %s}}]
users: [{name: local, user: {token: %q}}]
contexts: [{name: local, context: {cluster: local, user: local}}]
`, server, base64.StdEncoding.EncodeToString(c.CA), token))
}

// Kubectl runs kubectl as the administrator and returns what it prints, or fails the test.
func (c *Cluster) Kubectl(t testing.TB, stdin string, args ...string) string {
	t.Helper()
	cmd := Command(t, c.Kubeconfig, "kubectl", args...)
	cmd.Stdin = strings.NewReader(stdin)
	return Output(t, cmd)
}

func (c *Cluster) write(t testing.TB, name, text string) string {
	t.Helper()
	path := filepath.Join(c.dir, name)
	must(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

// serve starts a program on a free port, and returns the port once the program is ready.
// Another process may take the port first, so it tries again.
func (c *Cluster) serve(t testing.TB, name, readyURL string, args func(port string) []string) string {
	t.Helper()
	logPath := filepath.Join(c.dir, name+".log")
	for range 3 {
		port := freePort(t)
		log, err := os.Create(logPath)
		must(t, err)
		cmd := Command(t, "", name, args(port)...)
		cmd.Stdout = log
		cmd.Stderr = log
		must(t, cmd.Start())
		must(t, log.Close())
		exited := make(chan struct{})
		go func() {
			_ = cmd.Wait()
			close(exited)
		}()
		t.Cleanup(func() {
			_ = cmd.Process.Kill()
			<-exited
		})
		if c.await(fmt.Sprintf(readyURL, port), exited) {
			return port
		}
	}
	text, _ := os.ReadFile(logPath)
	t.Fatalf("%s did not start:\n%s", name, text[max(0, len(text)-4000):])
	return ""
}

func (c *Cluster) await(url string, exited <-chan struct{}) bool {
	for deadline := time.Now().Add(startTimeout); time.Now().Before(deadline); {
		select {
		case <-exited:
			return false
		case <-time.After(100 * time.Millisecond):
		}
		request, err := http.NewRequest(http.MethodGet, url, nil)
		if err != nil {
			return false
		}
		if strings.HasPrefix(url, "https:") {
			request.Header.Set("Authorization", "Bearer "+c.Token)
		}
		if response, err := c.client.Do(request); err == nil {
			_ = response.Body.Close()
			if response.StatusCode == http.StatusOK {
				return true
			}
		}
	}
	return false
}

func freePort(t testing.TB) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	port := listener.Addr().(*net.TCPAddr).Port
	must(t, listener.Close())
	return strconv.Itoa(port)
}

// Send makes one request as the administrator, and returns the status and the body of the answer. It is far quicker than kubectl.
func (c *Cluster) Send(t testing.TB, method, path, body string) (int, string) {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), method, c.Server+path, strings.NewReader(body))
	must(t, err)
	request.Header.Set("Authorization", "Bearer "+c.Token)
	request.Header.Set("Content-Type", "application/json")
	if method == http.MethodPatch {
		request.Header.Set("Content-Type", "application/merge-patch+json")
	}
	patient := http.Client{Transport: c.client.Transport}
	response, err := patient.Do(request)
	must(t, err)
	answer, err := io.ReadAll(response.Body)
	must(t, errors.Join(err, response.Body.Close()))
	return response.StatusCode, string(answer)
}
