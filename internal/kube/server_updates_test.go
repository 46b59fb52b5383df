package kube_test

import (
	"flag"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/slipway/slipway/diag"
	"github.com/slipway/slipway/internal/kube/kinds"
	"github.com/slipway/slipway/internal/kube/served"
	"github.com/slipway/slipway/internal/kube/version"
	"github.com/slipway/slipway/internal/syntax/tree"
	"github.com/slipway/slipway/internal/testing/difftest"
	"github.com/slipway/slipway/internal/testing/fleettest"
	"github.com/slipway/slipway/internal/testing/kubetest"
)

var updates = flag.Int("updates", 400, "how many updates to compare with the API server")

// These would let one stored object decide on the next, or keep it from being deleted.
const interferingPlugins = "MutatingAdmissionWebhook,ValidatingAdmissionWebhook,ValidatingAdmissionPolicy,ResourceQuota,LimitRanger," +
	"Priority,RuntimeClass,StorageObjectInUseProtection,DefaultStorageClass,DefaultIngressClass"

// TestUpdatesAgainstServer stores one of two objects that are each valid, and applies the other over it.
func TestUpdatesAgainstServer(t *testing.T) {
	s := startServer(t, "--disable-admission-plugins="+interferingPlugins)
	beside := ""
	for _, n := range slices.Concat(load(t, "testdata/beside-updates.yaml"), load(t, "testdata/widget.yaml")) {
		s.create(t, n, "")
		beside += "---\n" + string(n.JSON())
	}
	valid := slices.Concat(load(t, "testdata/valid/*.yaml"), load(t, "testdata/updates.yaml"))
	// A hook is made anew, and not updated.
	valid = slices.DeleteFunc(valid, func(n *tree.Node) bool { return n.Get("metadata", "annotations", "helm.sh/hook") != nil })
	requireEveryKind(t, valid)

	m := newMutator(*seed, valid)
	var refusals tally
	tried := map[string]bool{}
	for trial, sent := 0, 0; sent < *updates; trial++ {
		before, after, what := m.nextPair(*slips, fmt.Sprint("trial-", trial))
		refusal, isUpdate := s.update(t, before, after)
		if !isUpdate {
			continue
		}
		sent++
		tried[before.Get("apiVersion").Str()+" "+before.Get("kind").Str()] = true
		revision := func(n *tree.Node) fleettest.Files {
			return fleettest.Files{"object.yaml": string(n.JSON()), "beside.yaml": beside}
		}
		found := difftest.Plan(t, revision(before), revision(after)).Diagnostics
		isRefusal := func(d diag.Diagnostic) bool {
			return d.Severity == diag.Error && strings.HasPrefix(string(d.Code), "change/")
		}
		isError := slices.ContainsFunc(found, isRefusal)
		switch {
		case refusal == "" && isError:
			t.Errorf("false error: %s\n%s", what, found)
		case refusal != "" && isError:
			refusals.add(1)
		case refusal != "":
			refusals.add(0)
			t.Logf("missed: %.200s\n\t%.300s\n\t%.200s", what, refusal, fleettest.Brief(found))
		}
	}
	t.Logf("%d updates of %d kinds: the server refused %d, of which %d are errors here", *updates, len(tried), refusals.refused, refusals.caught)
	// In a short run, each miss is a percent.
	if missed := refusals.refused - refusals.caught; refusals.refused < *updates/10 || missed > 2+refusals.refused/50 {
		t.Errorf("caught %d of %d refusals, and 98%% is the least", refusals.caught, refusals.refused)
	}
}

func requireEveryKind(t *testing.T, valid []*tree.Node) {
	t.Helper()
	for _, kind := range kinds.All() {
		history, _ := served.Kind(kind.APIVersion, kind.Name)
		isStored := history.In(version.Default) == served.On && kind.Name != "Binding"
		isSample := func(n *tree.Node) bool {
			return n.Get("apiVersion").Str() == kind.APIVersion && n.Get("kind").Str() == kind.Name
		}
		if isStored && !slices.ContainsFunc(valid, isSample) {
			t.Errorf("there is no sample of %s %s", kind.APIVersion, kind.Name)
		}
	}
}

// nextPair returns a valid object and a mutation of it, in either order, under one name.
func (m *mutator) nextPair(changes int, name string) (before, after *tree.Node, what string) {
	original, mutated, what := m.nextFrom(changes)
	if slices.Contains([]string{"CustomResourceDefinition", "APIService", "IPAddress"}, original.Get("kind").Str()) {
		name = original.Get("metadata", "name").Str()
	}
	if m.IntN(3) == 0 {
		return named(mutated, name), named(original, name), "back from " + what
	}
	return named(original, name), named(mutated, name), what
}

// named also drops what would keep the object from being deleted.
func named(n *tree.Node, name string) *tree.Node {
	metadata := tree.NewMap(n.Pos)
	if written := n.Get("metadata"); written.Is(tree.Map) {
		metadata = written.Without("generateName", "finalizers", "resourceVersion", "uid", "managedFields", "deletionTimestamp", "deletionGracePeriodSeconds")
	}
	return n.Copy().Set("metadata", metadata.SetString("name", name))
}

// update returns why the server refuses after in place of before, or "". It is no update unless each is valid alone.
func (s *server) update(t *testing.T, before, after *tree.Node) (refusal string, isUpdate bool) {
	t.Helper()
	path := s.collection(t, before) + "/" + before.Get("metadata", "name").Str()
	apply := func(n *tree.Node, query string) (int, []byte) {
		return s.send(t, http.MethodPatch, path+"?fieldManager=test&force=true&fieldValidation=Strict"+query, "application/apply-patch+yaml", n.JSON())
	}
	// An apply lets a number overflow, where a create does not.
	if s.refusal(t, before) != nil || s.refusal(t, after) != nil {
		return "", false
	}
	if status, _ := apply(after, "&dryRun=All"); status != http.StatusCreated {
		return "", false
	}
	if status, _ := apply(before, ""); status != http.StatusCreated {
		return "", false
	}
	defer s.remove(t, path, before.Get("kind").Str())
	s.settle(t, path, before)
	status, answer := apply(after, "&dryRun=All")
	if status == http.StatusOK {
		return "", true
	}
	return kubetest.ParseFile(t, "status.json", string(answer))[0].Get("message").Str(), true
}

// settle brings a new object to the state that it has in a running cluster.
func (s *server) settle(t *testing.T, path string, n *tree.Node) {
	t.Helper()
	switch n.Get("kind").Str() {
	case "PersistentVolumeClaim":
		bound := fmt.Sprintf(`{"status": {"phase": "Bound", "capacity": {"storage": %s}}}`, n.Get("spec", "resources", "requests", "storage").JSON())
		if status, answer := s.send(t, http.MethodPatch, path+"/status", "application/merge-patch+json", []byte(bound)); status != http.StatusOK {
			t.Fatalf("the claim cannot be bound: %s", answer)
		}
	case "CustomResourceDefinition":
		s.await(t, path, func(_ int, answer []byte) bool { return strings.Contains(string(answer), "InitialNamesAccepted") })
	}
}

func (s *server) remove(t *testing.T, path, kind string) {
	t.Helper()
	s.do(t, http.MethodDelete, path+"?gracePeriodSeconds=0&propagationPolicy=Background", nil)
	if kind == "CustomResourceDefinition" {
		s.await(t, path, func(status int, _ []byte) bool { return status == http.StatusNotFound })
	}
}

func (s *server) await(t *testing.T, path string, done func(status int, answer []byte) bool) {
	t.Helper()
	for range 3000 {
		if done(s.do(t, http.MethodGet, path, nil)) {
			return
		}
		time.Sleep(20 * time.Millisecond)
	}
	t.Fatalf("%s did not settle", path)
}
