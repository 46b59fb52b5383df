package e2e

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/slipway/slipway/internal/testing/difftest"
	"github.com/slipway/slipway/internal/testing/fleettest"
	"github.com/slipway/slipway/internal/testing/testenv"
	"github.com/slipway/slipway/plan"
)

// TestUpgrades deploys both revisions of each case in upgrades.txtar, and holds the plan to what Helm 3 and 4 then do.
func TestUpgrades(t *testing.T) {
	t.Parallel()
	testenv.Program(t, "helmfile")
	cluster := testenv.StartCluster(t)
	for i, c := range difftest.ReadCases(t, "testdata/upgrades.txtar") {
		for _, helm := range helms {
			t.Run(c.Name+" with "+helm, func(t *testing.T) {
				t.Parallel()
				u := upgrade{T: t, cluster: cluster, helm: helm, namespace: fmt.Sprint(helm, "-", i)}
				u.run(c.Files)
			})
		}
	}
}

// upgrade is one case with one Helm, in a namespace of its own.
type upgrade struct {
	*testing.T
	cluster         *testenv.Cluster
	helm, namespace string
	script          string
}

func (u *upgrade) run(written fleettest.Files) {
	before, after := difftest.Revisions(u.fleet(written))
	p := difftest.Plan(u.T, before, after)
	u.expectPlan(p)

	u.expectSync(before, "", "")
	for _, args := range u.lines("between") {
		u.cluster.Kubectl(u.T, "", append(strings.Fields(args), "-n", u.namespace)...)
	}
	var uids []string
	for _, change := range p.Changes {
		uids = append(uids, u.uid(change))
	}

	failure := strings.Join(u.lines("fails"), "")
	u.expectSync(after, "", failure)
	if failure == "" {
		u.expectActions(p.Changes, uids)
	}
	for _, flags := range u.lines("fails with") {
		u.expectSync(after, flags, failure)
	}
	for _, flags := range u.lines("passes with") {
		u.expectSync(after, flags, "")
	}
	for _, release := range u.lines("uninstall") {
		testenv.Output(u.T, testenv.Command(u.T, u.cluster.Kubeconfig, u.helm, "uninstall", release, "-n", u.namespace))
	}
	for _, line := range u.lines("then") {
		query, want, _ := strings.Cut(line, " =")
		object, path, _ := strings.Cut(query, " ")
		got := u.cluster.Kubectl(u.T, "", "get", object, "-n", u.namespace, "--ignore-not-found", "-o", "jsonpath={"+path+"}")
		fleettest.Expect(u.T, query, got, strings.TrimSpace(want))
	}
}

// fleet completes a case's files with the cluster, and with a Chart.yaml for each of its charts.
func (u *upgrade) fleet(written fleettest.Files) fleettest.Files {
	files := fleettest.Files{"releases": "  - {name: a, chart: ./a, namespace: NS, createNamespace: true}\n"}
	for path, text := range written {
		files[path] = text
		if chart, _, inChart := strings.Cut(strings.TrimPrefix(strings.TrimPrefix(path, "old/"), "new/"), "/"); inChart {
			files[chart+"/Chart.yaml"] = "{apiVersion: v2, name: " + chart + ", version: 1.0.0}\n"
		}
	}
	files["cluster.yaml"] = "apiVersion: slipway/v1\nkind: Cluster\nmetadata: {name: c}\nspec:\n  context: local\n  eks: {nodeGroups: [{name: general}]}\n  releases:\n" + files["releases"]
	for path, text := range files {
		files[path] = strings.ReplaceAll(text, "NS", u.namespace)
	}
	u.script = files["script"]
	return files
}

// lines returns the rest of each line of the script that has a label, for every Helm or for this one.
func (u *upgrade) lines(label string) []string {
	var found []string
	for line := range strings.Lines(u.script) {
		if rest, has := strings.CutPrefix(strings.TrimPrefix(line, u.helm+" "), label+": "); has {
			found = append(found, strings.TrimSpace(rest))
		}
	}
	return found
}

func (u *upgrade) expectPlan(p plan.Plan) {
	var got []string
	for _, d := range p.Diagnostics {
		got = append(got, fmt.Sprintf("%s[%s]", d.Severity, d.Code))
	}
	for _, change := range p.Changes {
		got = append(got, fmt.Sprint(change.Action, " ", change.Kind))
	}
	fleettest.Expect(u.T, "the plan, with\n"+fleettest.Brief(p.Diagnostics), strings.Join(got, ", "), strings.Join(u.lines("plan"), ""))
}

// expectSync deploys the files. It must fail with a message that holds failure or, if that is empty, pass.
func (u *upgrade) expectSync(files fleettest.Files, flags, failure string) {
	dist := build(u.T, load(u.T, testenv.WriteFiles(u.T, files)))
	helmfile := filepath.Join(dist, "clusters", "c", "helmfile.yaml")
	cmd := testenv.Command(u.T, u.cluster.Kubeconfig, "helmfile", "-f", helmfile, "--helm-binary", testenv.Program(u.T, u.helm), "sync", "--skip-deps", "--sync-args", flags)
	out, err := cmd.CombinedOutput()
	if (err == nil) != (failure == "") || !strings.Contains(string(out), failure) {
		u.Fatalf("the deploy with %q gives %v, and its failure should be %q:\n%s", flags, err, failure, out)
	}
}

// uid returns that of the live object, or "" if it is gone or going. No controller finishes a deletion here.
func (u *upgrade) uid(change plan.Change) string {
	if change.Kind == "Release" {
		return u.cluster.Kubectl(u.T, "", "get", "secrets", "-n", change.Namespace, "-l", "owner=helm,version=1,name="+change.Name, "-o", "name")
	}
	kind := change.Kind
	if kind == "Widget" {
		kind = "widgets." + u.namespace + ".example.com"
	}
	cmd := testenv.Command(u.T, u.cluster.Kubeconfig, "kubectl", "get", kind+"/"+change.Name, "-n", u.namespace, "-o", "jsonpath={.metadata.uid} {.metadata.deletionTimestamp}")
	out, _ := cmd.Output() // It fails where the object or its kind is missing.
	uid, deleted, _ := strings.Cut(string(out), " ")
	if deleted != "" {
		return ""
	}
	return uid
}

// expectActions holds each action to the identity of the live object, before and after.
func (u *upgrade) expectActions(changes []plan.Change, before []string) {
	for i, change := range changes {
		after := u.uid(change)
		holds := map[plan.Action]bool{
			plan.Create:  after != "" || slices.Contains(u.lines("never created"), change.Kind),
			plan.Update:  after != "" && after == before[i],
			plan.Orphan:  after != "" && after == before[i],
			plan.Replace: after != "" && after != before[i],
			plan.Delete:  after == "" && before[i] != "",
		}
		if !holds[change.Action] && !slices.Contains(u.lines("unseen"), change.Name) {
			u.Errorf("the plan says %s %s %s, but its UID was %q and is %q", change.Action, change.Kind, change.Name, before[i], after)
		}
	}
}
