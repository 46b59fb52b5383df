package kustomize_test

import (
	"bytes"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/slipway/slipway/diag"
	"github.com/slipway/slipway/internal/compile"
	"github.com/slipway/slipway/internal/testing/fleettest"
	"github.com/slipway/slipway/internal/testing/testenv"
)

// mark is an error that a line of a scenario expects.
type mark struct {
	file       string
	line       int
	code, text string
}

func (s scenario) marks() []mark {
	var marks []mark
	for file, text := range s.files {
		for i, line := range strings.Split(text, "\n") {
			if _, want, found := strings.Cut(line, "#> "); found {
				code, text, _ := strings.Cut(want, " ")
				marks = append(marks, mark{file, i + 1, code, text})
			}
		}
	}
	return marks
}

func (m mark) matches(d diag.Diagnostic) bool {
	return d.File == m.file && d.Line == m.line && string(d.Code) == m.code && strings.Contains(d.Message, m.text)
}

func expectMarks(t *testing.T, s scenario, found diag.List) {
	t.Helper()
	marks := s.marks()
	for _, m := range marks {
		if !slices.ContainsFunc(found, m.matches) {
			t.Errorf("%v is not among:\n%s", m, fleettest.Brief(found))
		}
	}
	for _, d := range found {
		if !slices.ContainsFunc(marks, func(m mark) bool { return m.matches(d) }) {
			t.Errorf("not expected: %s", fleettest.Brief(diag.List{d}))
		}
	}
}

func TestFindingsAreAtTheLineThatCausesThem(t *testing.T) {
	for _, s := range scenarios(t, "findings.txtar") {
		t.Run(s.name, func(t *testing.T) {
			fleet := check(t, s.files, "root")
			expectMarks(t, s, fleet.Diagnostics(false))
			fleettest.Expect(t, "unchecked", unchecked(fleet), "")
		})
	}
}

func TestAgreesWithKustomize(t *testing.T) {
	for _, s := range scenarios(t, "findings.txtar") {
		t.Run(s.name, func(t *testing.T) {
			repository := testenv.WriteFiles(t, s.files)
			dir := filepath.Join(repository, "root")
			built := build(t, repository, dir)
			output, err := realBuild(t, dir)
			if built.Log.Failed() != (err != nil) {
				t.Fatalf("found:\n%s\nbut kustomize says: %v", fleettest.Findings(built.Log), err)
			}
			expectSameObjects(t, built.Documents, output)
		})
	}
}

func TestABaseReachedByALinkStartsFromItsRealFolder(t *testing.T) {
	repository := testenv.WriteFiles(t, map[string]string{
		"root/kustomization.yaml":     "resources: [link]",
		"far/base/kustomization.yaml": "resources: [../a.yaml]",
		"far/a.yaml":                  fleettest.Object("v1", "ConfigMap", "far", ""),
		"root/a.yaml":                 fleettest.Object("v1", "ConfigMap", "near", ""),
	})
	dir := filepath.Join(repository, "root")
	if err := os.Symlink("../far/base", filepath.Join(dir, "link")); err != nil {
		t.Skip(err)
	}
	output, err := realBuild(t, dir)
	if err != nil {
		t.Fatal(err)
	}
	expectSameObjects(t, build(t, repository, dir).Documents, output)
}

func TestWindowsLineEndsKeepTheLines(t *testing.T) {
	for _, s := range scenarios(t, "findings.txtar") {
		t.Run(s.name, func(t *testing.T) {
			saved := fleettest.Files{}
			for name, text := range s.files {
				saved[name] = strings.ReplaceAll(text, "\n", "\r\n")
			}
			expectMarks(t, s, check(t, saved, "root").Diagnostics(false))
		})
	}
}

// All scenarios are built side by side, so the race detector also sees kustomize's globals.
func TestKustomizePrintsNothing(t *testing.T) {
	files := fleettest.Files{}
	for _, s := range scenarios(t, "findings.txtar") {
		for name, text := range s.files {
			files[s.name+"/"+name] = text
		}
	}
	stderr, err := os.Create(filepath.Join(t.TempDir(), "stderr"))
	if err != nil {
		t.Fatal(err)
	}
	var logged bytes.Buffer
	realStderr := os.Stderr
	os.Stderr = stderr
	log.SetOutput(&logged)
	defer func() {
		os.Stderr = realStderr
		log.SetOutput(realStderr)
	}()
	files.Compile(t, compile.Options{})
	fmt.Fprint(os.Stderr, "ours")
	log.Print("ours")
	printed, _ := os.ReadFile(stderr.Name())
	fleettest.Expect(t, "stderr", string(printed), "ours")
	fleettest.Expect(t, "lines of the logger", strings.Count(logged.String(), "\n"), "1")
}

func TestWhatIsARoot(t *testing.T) {
	broken := func(name string) string { return fleettest.Object("v1", "ConfigMap", name, "dat: {}") }
	const partial = "{apiVersion: apps/v1, kind: Deployment, metadata: {name: a}, spec: {replicas: 2}}"
	fleet := fleettest.Files{
		"base/kustomization.yaml": "resources: [a.yaml]",
		"base/a.yaml":             broken("a") + fleettest.Declare("Cluster", "prod", "eks: {nodeGroups: [{name: a}]}"),
		"base/dispatcher.yaml":    broken("b"),
		"base/off.yaml":           partial,
		"base/ca_patch.yaml":      "{apiVersion: extensions/v1beta1, kind: Ingress, metadata: {name: a}}",
		"dev/kustomization.yaml":  "{resources: [../base], namePrefix: dev-}",
		"test/kustomization.yaml": "{resources: [../base], namePrefix: test-}",
		"idle/kustomization.yaml": "{kind: Component, patches: [{path: a.yaml}]}",
		"idle/a.yaml":             partial,
		"flux/kustomization.yaml": "{apiVersion: kustomize.toolkit.fluxcd.io/v1, kind: Kustomization, metadata: {name: a}, spec: {}}",
	}.Compile(t, compile.Options{})
	var got []string
	for _, d := range fleet.Diagnostics(false) {
		got = append(got, fmt.Sprint(d.File, " ", d.Code, " ", len(d.Notes)))
	}
	fleettest.Expect(t, "findings", got, "[base/a.yaml schema/unknown-field 1 base/dispatcher.yaml schema/unknown-field 0]")
	fleettest.Expect(t, "unchecked", unchecked(fleet), "base/ca_patch.yaml:1 base/ca_patch.yaml\nbase/off.yaml:1 base/off.yaml\nidle/kustomization.yaml:1 component idle")
	fleettest.Expect(t, "clusters", len(fleet.Clusters), "1")
}

func TestAVariableIsNotJudgedAsItsValue(t *testing.T) {
	files := fleettest.Files{
		"root/kustomization.yaml": "resources: [a.yaml]\nnamespace: ${TEAM}-${STAGE:=dev}",
		"root/a.yaml": `apiVersion: v1
kind: Pod
metadata: {name: a}
spec:
  priority: ${PRIORITY}
  containers:
    - name: a
      image: a
      args: ["--pod=${POD}"]
      command: echo ${HOME}
      imagePullPolici: ${POLICY}
`,
	}
	fleet := check(t, files, "root")
	var lines []int
	for _, d := range fleet.Diagnostics(false) {
		lines = append(lines, d.Line)
	}
	fleettest.Expect(t, "lines of the findings", lines, "[10 11]")
	fleettest.Expect(t, "unchecked", unchecked(fleet), "root/a.yaml:5 variable PRIORITY\nroot/kustomization.yaml:2 variable TEAM")

	files["root/a.yaml"] = fleettest.Object("v1", "ConfigMap", "a", "")
	files["cluster.yaml"] = fleettest.Declare("Cluster", "prod", "includes: [root], eks: {nodeGroups: [{name: a}]}")
	included := files.Compile(t, compile.Options{Acting: true})
	fleettest.Expect(t, "what stops a build", fleettest.Brief(included.Diagnostics(true)), "")
}

func TestSecretsStayMasked(t *testing.T) {
	const secret = "hunter2hunter2"
	const pod = "{apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {serviceAccountName: a, containers: [{name: a, image: a}]}}"
	const object = "{apiVersion: v1, kind: Secret, metadata: {name: a}, stringData: {a: X_" + secret + "}}"
	for name, files := range map[string]fleettest.Files{
		"a literal with a bad key": {"kustomization.yaml": "secretGenerator: [{name: a, literals: [bad key=" + secret + "]}]"},
		"a literal with no key":    {"kustomization.yaml": "secretGenerator: [{name: a, literals: [" + secret + "]}]"},
		"a key twice":              {"kustomization.yaml": "secretGenerator: [{name: a, literals: [a=" + secret + ", a=" + secret + "]}]"},
		"a misspelt field":         {"kustomization.yaml": "secretGenerator: [{name: a, litterals: [a=" + secret + "]}]"},
		"a misspelt generator":     {"kustomization.yaml": "secretGenerators: [{name: a, literals: [a=" + secret + "]}]"},
		"a literal as a map":       {"kustomization.yaml": "secretGenerator: [{name: a, literals: [{a: " + secret + "}]}]"},
		"a syntax error":           {"kustomization.yaml": "secretGenerator: [{name: a, literals: [a=" + secret + "}"},
		"a merge into nothing":     {"kustomization.yaml": "secretGenerator: [{name: a, behavior: merge, literals: [a=" + secret + "]}]"},
		"an env file":              {"kustomization.yaml": "secretGenerator: [{name: a, envs: [a.env]}]", "a.env": "bad key=" + secret},
		"a value on its own line":  {"kustomization.yaml": "secretGenerator: [{name: a, envs: [a.env]}]", "a.env": "a=1\n+/" + secret},
		"a plugin":                 {"kustomization.yaml": "generators: [a.yaml]", "a.yaml": "{apiVersion: builtin, kind: SecretGenerator, metadata: {name: a}, literals: [" + secret + "]}"},
		"an object twice":          {"kustomization.yaml": "resources: [a.yaml, b.yaml]", "a.yaml": object, "b.yaml": object},
		"an inline patch":          {"kustomization.yaml": "patches: [{patch: '" + object + "'}]"},
		"a broken inline patch":    {"kustomization.yaml": "patches: [{patch: '" + object + "}}'}]"},
		"a JSON patch": {"a.yaml": object, "kustomization.yaml": "resources: [a.yaml]\n" +
			"patches: [{target: {kind: Secret}, patch: '[{\"op\": \"add\", \"path\": \"/data/a\", \"value\": \"" + secret + "\"}]'}]"},
		"a replacement": {"a.yaml": object, "b.yaml": pod, "kustomization.yaml": "resources: [a.yaml, b.yaml]\n" +
			"replacements: [{source: {kind: Secret, fieldPath: stringData.a}, targets: [{select: {kind: Pod}, fieldPaths: [spec.serviceAccountName]}]}]"},
	} {
		t.Run(name, func(t *testing.T) {
			found := files.Compile(t, compile.Options{}).Diagnostics(false)
			if shown := fmt.Sprintf("%#v", found); found.Count(diag.Error) == 0 || strings.Contains(shown, secret) {
				t.Errorf("want an error that is masked, got %s", shown)
			}
		})
	}
}
