package kube_test

import (
	"bytes"
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"flag"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/slipway/slipway/diag"
	"github.com/slipway/slipway/internal/kube/version"
	"github.com/slipway/slipway/internal/syntax/tree"
	"github.com/slipway/slipway/internal/testing/kubetest"
	"github.com/slipway/slipway/internal/testing/testenv"
)

var (
	mutations = flag.Int("mutations", 1000, "how many mutations to compare with the API server")
	slips     = flag.Int("slips", 1, "how many changes make one mutation")
	seed      = flag.Uint64("seed", 1, "the seed of the mutations")
	update    = flag.Bool("update", false, "rewrite the findings in testdata/faults")
)

// server is a real API server, to which objects are sent as strict dry runs.
type server struct {
	*testenv.Cluster
	client    *http.Client
	resources map[string][]metav1.APIResource
}

func startServer(t *testing.T, flags ...string) *server {
	s := &server{Cluster: testenv.StartCluster(t, flags...), resources: map[string][]metav1.APIResource{}}
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(s.CA)
	s.client = &http.Client{Timeout: time.Minute, Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}}}
	return s
}

func (s *server) do(t *testing.T, method, path string, body []byte) (int, []byte) {
	t.Helper()
	return s.send(t, method, path, "application/json", body)
}

func (s *server) send(t *testing.T, method, path, contentType string, body []byte) (int, []byte) {
	t.Helper()
	request, err := http.NewRequest(method, s.Server+path, bytes.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	request.Header.Set("Authorization", "Bearer "+s.Token)
	request.Header.Set("Content-Type", contentType)
	response, err := s.client.Do(request)
	if errors.Is(err, io.EOF) {
		// Its handler panics on a few objects, such as an indexed Job with a successPolicy and no completions.
		return http.StatusInternalServerError, []byte("the server hung up")
	}
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = response.Body.Close() }()
	answer, err := io.ReadAll(response.Body)
	if err != nil {
		t.Fatal(err)
	}
	return response.StatusCode, answer
}

func basePath(apiVersion string) string {
	if apiVersion == "v1" {
		return "/api/v1"
	}
	return "/apis/" + apiVersion
}

func (s *server) discover(t *testing.T, apiVersion string) {
	t.Helper()
	var list metav1.APIResourceList
	status, answer := s.do(t, http.MethodGet, basePath(apiVersion), nil)
	if status == http.StatusOK && json.Unmarshal(answer, &list) == nil {
		s.resources[apiVersion] = list.APIResources
	}
}

func (s *server) resource(apiVersion, kind string) (metav1.APIResource, bool) {
	for _, r := range s.resources[apiVersion] {
		if r.Kind == kind && !strings.Contains(r.Name, "/") {
			return r, true
		}
	}
	return metav1.APIResource{}, false
}

// collection returns where objects like n are created. It waits for a new CRD to be served.
func (s *server) collection(t *testing.T, n *tree.Node) string {
	t.Helper()
	apiVersion := n.Get("apiVersion").Str()
	kind := n.Get("kind").Str()
	for attempt := range 300 {
		r, isServed := s.resource(apiVersion, kind)
		switch {
		case isServed && r.Namespaced:
			return basePath(apiVersion) + "/namespaces/" + cmp.Or(n.Get("metadata", "namespace").Str(), "default") + "/" + r.Name
		case isServed:
			return basePath(apiVersion) + "/" + r.Name
		case attempt > 0:
			time.Sleep(100 * time.Millisecond)
		}
		s.discover(t, apiVersion)
	}
	t.Fatalf("the server has no %s %s", apiVersion, kind)
	return ""
}

// create stores an object, and returns it as the server would export it.
func (s *server) create(t *testing.T, n *tree.Node, query string) *tree.Node {
	t.Helper()
	status, answer := s.do(t, http.MethodPost, s.collection(t, n)+"?fieldValidation=Strict"+query, n.JSON())
	if status != http.StatusCreated {
		t.Fatalf("%s: the server refuses it: %s", n.Pos.Public(), answer)
	}
	return kubetest.ParseFile(t, "exported.json", string(answer))[0]
}

// refusal returns why the server refuses an object, or nil.
func (s *server) refusal(t *testing.T, n *tree.Node) *metav1.Status {
	t.Helper()
	status, answer := s.do(t, http.MethodPost, s.collection(t, n)+"?dryRun=All&fieldValidation=Strict", n.JSON())
	if status == http.StatusCreated {
		return nil
	}
	refusal := &metav1.Status{Code: int32(status), Message: string(answer)}
	_ = json.Unmarshal(answer, refusal) // An answer that is not a Status stays as text.
	return refusal
}

func TestAgainstServer(t *testing.T) {
	s := startServer(t)
	widget := load(t, "testdata/widget.yaml")[0]
	s.create(t, widget, "")
	j := newJudge(t, widget)
	j.target = s.version(t)
	valid := load(t, "testdata/valid/*.yaml")
	if j.target.Minor != version.Default {
		// The objects are written for the default version.
		valid = slices.DeleteFunc(valid, func(n *tree.Node) bool { return len(j.verdict(n)) > 0 })
	}

	t.Run("versions", func(t *testing.T) { compareVersion(t, s, j.target, false) })
	t.Run("defaults", func(t *testing.T) { compareDefaults(t, s, slices.Concat(valid, load(t, "testdata/bare.yaml"))) })
	t.Run("exported", func(t *testing.T) {
		for _, n := range valid {
			exported := s.create(t, n, "&dryRun=All")
			if found := j.verdict(exported); len(found) > 0 {
				t.Errorf("%s, as the server returns it:\n%s", n.Pos.Public(), found)
			}
		}
	})
	t.Run("mutations", func(t *testing.T) { compareMutations(t, s, j, valid, *mutations) })
	t.Run("pod security", func(t *testing.T) {
		nodes := load(t, "testdata/restricted.yaml")
		s.create(t, nodes[0], "")
		compareMutations(t, s, j, nodes[1:], *mutations/5, nodes[0])
	})
	t.Run("real manifests", func(t *testing.T) {
		var crds, objects []*tree.Node
		for _, n := range realManifests(t) {
			switch n.Get("kind").Str() {
			case "CustomResourceDefinition":
				crds = append(crds, n)
				fallthrough
			case "Namespace":
				s.create(t, n, "")
			default:
				objects = append(objects, n)
			}
		}
		j := newJudge(t, crds...)
		j.target = s.version(t)
		compareMutations(t, s, j, objects, *mutations/5)
		compareMutations(t, s, j, load(t, "testdata/karpenter.yaml"), *mutations/5)
	})
}

// tally counts the server's refusals, and how many of them are errors in Slipway.
type tally struct{ refused, caught int }

func (c *tally) add(faults int) {
	c.refused++
	if faults > 0 {
		c.caught++
	}
}

// compareMutations judges mutations of valid objects, each beside some others that the server already has.
func compareMutations(t *testing.T, s *server, j *judge, valid []*tree.Node, count int, beside ...*tree.Node) {
	for _, n := range valid {
		s.create(t, n, "&dryRun=All")
	}
	m := newMutator(*seed, valid)
	// decoded leaves out the objects with an unknown field or a wrong type.
	var all, decoded tally
	warned := 0
	for range count {
		n, what := m.next(*slips)
		refusal := s.refusal(t, n)
		found := j.verdict(append(slices.Clip(beside), n)...)
		faults := found.Count(diag.Error)
		if refusal == nil {
			if faults > 0 && !acceptedUnread(n, found, j.target) {
				t.Errorf("false error: %s\n%s", what, found)
			}
			continue
		}
		all.add(faults)
		if refusal.Code != http.StatusBadRequest {
			decoded.add(faults)
		}
		if len(found) == 0 {
			t.Logf("missed: %.200s\n\t%.300s", what, refusal.Message)
		} else if faults == 0 {
			warned++
		}
	}
	t.Logf("%d mutations of %d objects: the server refused %d, of which %d are errors here and %d warnings; past decoding it refused %d, and %d are errors",
		count, len(valid), all.refused, all.caught, warned, decoded.refused, decoded.caught)
	for _, c := range []tally{all, decoded} {
		if c.refused < count/10 || c.caught*100 < c.refused*95 {
			t.Errorf("caught %d of %d refusals, and 95%% is the least", c.caught, c.refused)
		}
	}
}

// acceptedUnread reports whether the server may have taken an object without validating the part that has an error.
func acceptedUnread(n *tree.Node, found diag.List, target version.Target) bool {
	// Before 1.34 the server stores a StatefulSet with any pod spec, and then refuses its pods and claims.
	if target.Minor < 34 && n.Get("kind").Str() == "StatefulSet" {
		return true
	}
	// It also stores an autoscaler with a malformed apiVersion, which the controller then cannot parse.
	malformed := func(d diag.Diagnostic) bool {
		return strings.Contains(d.Message, "is not a version, or a group and a version")
	}
	if target.Minor < 34 && n.Get("kind").Str() == "HorizontalPodAutoscaler" && slices.ContainsFunc(found, malformed) {
		return true
	}
	// A wrong value is an error even in a field that this version drops.
	return slices.ContainsFunc(found, func(d diag.Diagnostic) bool { return strings.Contains(d.Message, "is turned off by default") })
}

// version returns the server's own version.
func (s *server) version(t *testing.T) version.Target {
	t.Helper()
	var info struct{ GitVersion string }
	_, answer := s.do(t, http.MethodGet, "/version", nil)
	if err := json.Unmarshal(answer, &info); err != nil {
		t.Fatal(err)
	}
	target, ok := version.Parse(info.GitVersion)
	if !ok {
		t.Fatalf("the server's version is %q", info.GitVersion)
	}
	return target
}
