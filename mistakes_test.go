package slipway_test

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/slipway/slipway"
	"github.com/slipway/slipway/diag"
)

// wanted begins each line of a case that says what it must report.
const wanted = "#> "

// TestMistakes checks each case of testdata/mistakes against the findings written below it.
// A case that is named ok-... must have no error. A line "@NAME text" is short for a document.
func TestMistakes(t *testing.T) {
	files, err := filepath.Glob(testdata("mistakes/*.txtar"))
	if err != nil || len(files) == 0 {
		t.Fatal("no cases", err)
	}
	for _, file := range files {
		archive, err := txtar.ParseFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for i, c := range archive.Files {
			t.Run(strings.TrimSuffix(filepath.Base(file), ".txtar")+"/"+c.Name, func(t *testing.T) {
				input, _, _ := strings.Cut(string(c.Data), wanted)
				got := input
				for line := range strings.Lines(brief(checkCase(t, c.Name, expand(input)))) {
					got += wanted + line
				}
				archive.Files[i].Data = []byte(got)
				if got != string(c.Data) && !*update {
					t.Errorf("got:\n%s\nwant:\n%s", got, c.Data)
				}
			})
		}
		if *update {
			if err := os.WriteFile(file, txtar.Format(archive), 0o666); err != nil {
				t.Fatal(err)
			}
		}
	}
}

func checkCase(t *testing.T, name, input string) diag.List {
	dist := filepath.Join(t.TempDir(), "dist")
	input, lineInCase := splitSeparators(input)
	result, err := read(t, input).Build(dist, slipway.Options{})
	if _, missing := os.Stat(dist); errors.Is(err, slipway.ErrInput) && missing == nil {
		t.Error("a build with errors made its folder")
	}
	if strings.HasPrefix(name, "ok-") == errors.Is(err, slipway.ErrInput) {
		t.Errorf("the build's error is %v\n%s", err, brief(result.Diagnostics))
	}
	var text bytes.Buffer
	if err := result.Diagnostics.WriteText(&text, diag.TextOptions{}); err != nil || strings.Contains(text.String(), "hunter2") || strings.Contains(text.String(), "\x1b") {
		t.Errorf("a secret or a control character is shown: %v\n%s", err, &text)
	}
	for i, d := range result.Diagnostics {
		result.Diagnostics[i].Line = lineInCase[d.Line]
		for j, n := range d.Notes {
			d.Notes[j].Line = lineInCase[n.Line]
		}
	}
	return result.Diagnostics
}

// splitSeparators puts the --- of each "--- {...}" on a line of its own, as kubectl needs it.
// It also returns the number that each line had before.
func splitSeparators(input string) (string, map[int]int) {
	var lines []string
	before := map[int]int{}
	for i, line := range strings.Split(input, "\n") {
		parts := []string{line}
		if strings.HasPrefix(line, "--- {") {
			parts = []string{"---", strings.TrimPrefix(line, "--- ")}
		}
		for _, part := range parts {
			lines = append(lines, part)
			before[len(lines)] = i + 1
		}
	}
	return strings.Join(lines, "\n"), before
}

var shorthand = regexp.MustCompile(`(?m)^@(\w+) ?(.*)$`)

// expand writes out each shorthand on its own line, so that line numbers hold.
func expand(input string) string {
	pod := func(kind, more string) string {
		return "--- {apiVersion: apps/v1, kind: " + kind + ", metadata: {name: web}, spec: {selector: {matchLabels: {app: web}}, template: {metadata: {labels: {app: web}}, spec: {" + more + "}}}}"
	}
	documents := map[string]string{
		"chart":     "--- {apiVersion: slipway/v1, kind: Chart, metadata: {name: app}, spec: {version: 1.0.0, TEXT}}",
		"cluster":   "--- {apiVersion: slipway/v1, kind: Cluster, metadata: {name: prod}, spec: {TEXT}}",
		"eks":       "--- {apiVersion: slipway/v1, kind: Cluster, metadata: {name: prod}, spec: {eks: {nodeGroups: [{name: general}]}, releases: [{chart: app}], TEXT}}",
		"release":   "--- {apiVersion: slipway/v1, kind: Cluster, metadata: {name: prod}, spec: {eks: {nodeGroups: [{name: general}]}, releases: [{chart: app, TEXT}]}}",
		"data":      "--- {apiVersion: v1, kind: ConfigMap, metadata: {name: web}, data: {TEXT}}",
		"service":   "--- {apiVersion: v1, kind: Service, metadata: {name: web}, spec: {TEXT}}",
		"claim":     "--- {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}, spec: {resources: {requests: {storage: 4Gi}}, TEXT}}",
		"pod":       pod("Deployment", "containers: [{name: app, image: app}], TEXT"),
		"daemon":    pod("DaemonSet", "containers: [{name: app, image: app}], TEXT"),
		"container": pod("Deployment", "containers: [{name: app, image: app, TEXT}]"),
		"ebs":       "--- {apiVersion: slipway/v1, kind: EBSStorageClass, metadata: {name: fast}, spec: {TEXT}}",
		"efs":       "--- {apiVersion: slipway/v1, kind: EFSStorageClass, metadata: {name: shared}, spec: {TEXT}}",
		"irsa":      "--- {apiVersion: slipway/v1, kind: IRSAServiceAccount, metadata: {name: web}, spec: {TEXT}}",
		"alb":       "--- {apiVersion: slipway/v1, kind: ALBIngress, metadata: {name: web}, spec: {TEXT}}",
		"class":     "--- {apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: plain}, TEXT}",
		"ingress":   "--- {apiVersion: networking.k8s.io/v1, kind: Ingress, spec: {ingressClassName: alb, rules: [{host: a.example, http: {paths: [PATH]}}]}, metadata: {TEXT}}",
	}
	input = shorthand.ReplaceAllStringFunc(input, func(line string) string {
		parts := shorthand.FindStringSubmatch(line)
		return strings.Replace(documents[parts[1]], "TEXT", parts[2], 1)
	})
	const backend = "{service: {name: web, port: {number: 80}}}"
	return strings.NewReplacer("PATH", "{path: /, pathType: Prefix, backend: "+backend+"}", "BACKEND", backend, "ALB/", "alb.ingress.kubernetes.io/").Replace(input)
}
